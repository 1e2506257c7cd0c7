// Signing in, and choosing the view that the address names.

import { forgetDrafts, notify, token } from "./kit.js";
import { indexView, logView, queueView } from "./lists.js";
import { submissionView } from "./submission.js";
import { ticketsView } from "./tickets.js";

const VIEWS = new Map([["queue", queueView], ["tickets", ticketsView], ["index", indexView], ["log", logView]]);
const [main, nav, form, field] = ["main", "nav", "#sign-in", "#token"].map((query) => document.querySelector(query));
let latest = 0;

function showSignIn() {
  forgetDrafts();
  token.forget();
  main.replaceChildren();
  [nav.hidden, form.hidden] = [true, false];
  field.focus();
}

async function draw(message = "") {
  const mine = ++latest;
  notify("");
  if (!token.get()) return showSignIn();
  const name = location.hash.slice(1) || "queue";
  try {
    const parts = await (VIEWS.get(name) ?? submissionView)(name);
    if (mine !== latest) return;
    const focused = document.activeElement.id;
    main.replaceChildren(...parts);
    document.getElementById(focused)?.focus();
    notify(message);
  } catch (error) {
    if (mine !== latest) return;
    notify(error.message, true);
    if (error.status === 403) return showSignIn();
    main.replaceChildren();
  }
  [nav.hidden, form.hidden] = [false, true];
  for (const tab of nav.querySelectorAll("a")) tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null;
}

form.onsubmit = (event) => {
  event.preventDefault();
  token.set(field.value.trim());
  form.reset();
  draw();
};
document.getElementById("sign-out").onclick = () => {
  token.forget();
  draw();
};
nav.onclick = (event) => {
  if (event.target.hash === location.hash) draw();
};
addEventListener("hashchange", () => draw().then(() => main.focus({ preventScroll: true })));
addEventListener("refresh", (event) => draw(event.detail));
draw();
