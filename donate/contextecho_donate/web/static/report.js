// My drift report and the memory check. Neither donates anything.

import { act, token, wording } from "./api.js";
import { $, $$, button, draw, el, onSubmit, problemNote, showStatus } from "./dom.js";

const form = $("#model-form");
const awaited = new Set(); // the topics whose result the keyboard moves to when it comes

export function enter() {
  act("describe");
  showAddress();
}

export function update({ session }) {
  for (const [topic, { status, offer, written }] of Object.entries(session?.reports ?? {})) {
    const card = $(`#${topic}`);
    showStatus($(".status", card), status, () => act("cancel-report", { topic }));
    draw($(".result", card), [offer, written], () => [offer && offerNode(topic, offer), written && writtenNode(topic, written)]);
    if (awaited.has(topic) && !status.running) {
      awaited.delete(topic);
      $(".result", card).focus({ preventScroll: true });
      card.scrollIntoView({ block: "nearest" });
    } else if (status.running && topic !== "description") {
      awaited.add(topic);
    }
    for (const control of $$(".plan", card)) control.hidden = status.running || Boolean(offer);
  }
}

function offerNode(topic, { id, what, cost, text }) {
  return el(
    "div.offer",
    null,
    el("p", null, el("b", null, "To be sent: "), what),
    text && el("pre.scrolls", { tabindex: 0, role: "region", "aria-label": "The text that would be sent" }, text),
    el("pre", null, cost.join("\n")),
    el(
      "div.row.end",
      null,
      button("Cancel", () => act("cancel-report", { topic })),
      button("Agree and send", () => act("run-report", { topic, id }), ".primary"),
    ),
  );
}

function writtenNode(topic, { answer, lines, html, problem }) {
  const href = `/report/${topic}?token=${token}`;
  return el(
    "div",
    null,
    problem && problemNote(problem),
    el("p.answer", null, answer),
    el("ul.muted.small", null, lines.map((line) => el("li", null, line))),
    el(
      "div.row.wrap",
      null,
      el("a.button.primary", { href, target: "_blank" }, "Open the report"),
      el("a.button", { href, download: `contextecho-${topic}.html` }, "Save a copy"),
    ),
    el("p.muted.small.path", null, `Kept in ${html}`),
  );
}

function showAddress() {
  form.elements.base_url.disabled = form.elements.provider.value.endsWith("-cli");
}

for (const [name, options] of Object.entries(wording.menus)) {
  form.elements[name].append(...Object.entries(options).map(([value, label]) => el("option", { value }, label)));
}
onSubmit(form, () => {});
form.addEventListener("change", showAddress);
for (const control of $$("#report .plan button")) {
  const topic = control.closest(".card").id;
  control.addEventListener("click", () => act("plan-report", { topic, ...Object.fromEntries(new FormData(form)) }));
}
