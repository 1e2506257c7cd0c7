// Shows the line for the visitor's system, with a copy button. Without this script both lines are shown.
"use strict";

const note = document.getElementById("copied");
const choices = document.querySelectorAll("[data-system]");

function choose(system) {
  for (const button of choices) {
    const chosen = button.dataset.system === system;
    button.setAttribute("aria-pressed", chosen);
    document.getElementById(button.dataset.system).hidden = !chosen;
  }
  note.textContent = "";
}

async function copy(code) {
  try {
    await navigator.clipboard.writeText(code.textContent);
    note.textContent = "Copied.";
  } catch {
    getSelection().selectAllChildren(code);
    note.textContent = "The line is selected: copy it with your keyboard.";
  }
}

for (const button of choices) {
  button.addEventListener("click", () => choose(button.dataset.system));
}
for (const button of document.querySelectorAll(".copy")) {
  button.hidden = false;
  button.addEventListener("click", () => copy(button.parentElement.querySelector("code")));
}
document.querySelector(".systems").hidden = false;
choose(navigator.userAgent.includes("Windows") ? "windows" : "unix");
