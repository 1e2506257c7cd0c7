// My drift report and the memory check. Neither donates anything.

import { act, token, wording } from "./api.js";
import { $, $$, button, draw, el, onSubmit, problemNote, showStatus, write } from "./dom.js";
import { anchorNode, claimNode } from "./evidence.js";

const form = $("#model-form");
const awaited = new Set(); // the topics whose result the keyboard moves to when it comes
const offered = new Set();
let touched = false; // whether the form holds what was typed into it

export function enter({ run }) {
  act("describe");
  const { probes, memory } = run.reports;
  const last = memory.offer && !probes.offer ? memory.choice : (probes.choice ?? memory.choice);
  if (last && !touched) {
    for (const [name, value] of Object.entries({ ...last, skip: memory.choice?.skip ?? "" })) form.elements[name].value = value;
  }
  showAddress();
}

/** On every other page, says that a model is being asked. */
export function announce(state, page) {
  const run = Object.values(state.run?.reports ?? {}).find(({ asking }) => asking);
  const note = $("#asking");
  note.hidden = !run || page === "report";
  if (!run) return;
  const { stage, done, total } = run.status;
  const going = `A model is being asked for your report${total ? ` (${done} of ${total})` : ""}.`;
  write($("span", note), run.stopping ? `${stage}.` : `${going} Taking more out, or leaving this session, stops it.`);
}

export function update({ run }) {
  for (const [topic, { status, offer, written, notice, stopping, evidence }] of Object.entries(run?.reports ?? {})) {
    const card = $(`#${topic}`);
    offered[offer ? "add" : "delete"](topic);
    showStatus($(".status", card), status, () => act("cancel-report", { topic }));
    for (const cancel of $$(".status button", card)) write(cancel, stopping ? "Give them up" : "Cancel");
    draw($(".result", card), [offer, written, notice, evidence], () => [
      notice && el("p.note", null, notice),
      offer && offerNode(topic, offer),
      written && writtenNode(topic, written, evidence),
    ]);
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
  const agree = ({ target }) => {
    target.disabled = true;
    act("run-report", { topic, offer_id: id });
  };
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
      button("Agree and send", agree, ".primary"),
    ),
  );
}

export function writtenNode(topic, { answer, lines, html, problem }, evidence) {
  const href = `/report/${topic}?token=${token}`;
  return el(
    "div",
    null,
    problem && problemNote(problem),
    el("p.answer", null, answer),
    evidence.claims.map((claim) => claimNode(claim, answer)),
    el("ul.muted.small", null, lines.map((line) => el("li", null, line))),
    el(
      "div.row.wrap",
      null,
      el("a.button.primary", { href, target: "_blank" }, "Open the report"),
      el("a.button", { href, download: `contextecho-${topic}.html` }, "Save a copy"),
    ),
    el("p.muted.small.path", null, `Kept in ${html}`),
    evidence.anchor && anchorNode(evidence),
  );
}

function showAddress() {
  const { provider, base_url, key_variable } = form.elements;
  base_url.disabled = key_variable.disabled = provider.value.endsWith("-cli");
}

for (const [name, options] of Object.entries(wording.menus)) {
  form.elements[name].append(...Object.entries(options).map(([value, label]) => el("option", { value }, label)));
}
onSubmit(form, () => {});
for (const field of form.elements) {
  field.addEventListener("input", () => {
    touched = true;
    showAddress();
    for (const topic of offered) {
      if (field.name !== "skip" || topic === "memory") act("cancel-report", { topic }); // it was for other settings
    }
  });
}
for (const control of $$("#report .plan button")) {
  const topic = control.closest(".card").id;
  control.addEventListener("click", () => act("plan-report", { topic, choice: Object.fromEntries(new FormData(form)) }));
}
