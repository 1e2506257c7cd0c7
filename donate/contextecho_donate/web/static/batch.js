// Several sessions: their list with its questions, and their receipts.

import { act, wording } from "./api.js";
import { $, $$, button, count, draw, el, showStatus, write, writeOrHide } from "./dom.js";
import { findPlaces } from "./search.js";

const FIRST = wording.questions_at_once;
let questions = [];
let all = false;

export const list = {
  update({ run }) {
    const { title, verdict, status, rows, ready, answers, unmatched } = run.listing;
    write($("#batch h1"), title);
    writeOrHide($("#batch-unmatched"), unmatched);
    showRows($("#batch .members"), rows, "retry");
    showQuestions(run.listing.questions, status.running);
    $("#batch-answers").hidden = !answers.length;
    draw($("#batch-answers ul"), answers, () => answers.map(answerNode).reverse());
    showStatus($("#batch-status"), status, () => act("cancel"));
    write($("#batch-verdict"), status.running ? "" : `${verdict}.`);
    write($("#batch-continue"), ready ? `Continue with ${count(ready, "session")}` : "Continue");
    $("#batch-continue").disabled = !ready;
  },
};

export const receipts = {
  update({ run }) {
    const { title, verdict, status, rows, ready, can } = run.listing;
    write($("#receipts h1"), title);
    write($("#receipts .lead"), verdict);
    showRows($("#receipts .members"), rows, "send-again");
    showStatus($("#receipts-status"), status, () => act("cancel"));
    write($("#receipts-again"), `Try ${ready} again`);
    $("#receipts-actions").hidden = status.running;
    $("#receipts-back").hidden = !can.includes("back");
    $("#receipts-again").hidden = !can.includes("retry");
    $("#receipts-save").hidden = !can.includes("save");
    $("#receipts-done").classList.toggle("primary", !ready);
  },
};

/** Each row is drawn by itself, so that its buttons stay clickable while others change. */
function showRows(node, rows, retry) {
  if (node.children.length !== rows.length) node.replaceChildren(...rows.map(() => el("li.row")));
  rows.forEach((row, index) => draw(node.children[index], row, () => rowNodes(row, retry)));
}

function rowNodes({ number, title, about, state, tone, detail, receipt, included, can }, retry) {
  const named = (label) => ({ "aria-label": `${label}: session ${number}`, "data-key": label });
  const offer = (what, label, action, more) => can.includes(what) && button(label, () => act(action, { number, ...more }), ".small", named(label));
  const onchange = ({ target }) => act("include", { number, wanted: target.checked });
  const tick = can.includes("leave") && el("input", { type: "checkbox", checked: included, onchange, ...named("Include") });
  const text = el(
    "div.grow",
    null,
    el("div.row", null, el("b.clip.grow", { title }, `${number}. ${title}`), el(`span.small.state.${tone || "muted"}`, null, state)),
    el("div.row", null, el("span.muted.small.grow", null, about), receipt && el("span.mono.receipt", null, receipt)),
    detail && el(`span.small.under.detail${tone === "bad" ? "" : ".muted"}`, null, detail),
  );
  return [tick, text, offer("retry", "Try again", retry), offer("replace", "Replace it", "send-again", { in_place: true }), offer("open", "Open", "visit")];
}

const shown = () => (all ? questions : questions.slice(0, FIRST));

function showQuestions(open = questions, looking = false) {
  questions = open;
  const none = looking ? "None so far." : wording.sentences.no_suspects_of_all;
  write($("#batch-questions h2"), questions.length ? `Questions (${questions.length})` : "Questions");
  write($("#batch-questions p"), questions.length ? wording.sentences.suspects_of_all : none);
  $("#batch-remove").hidden = questions.length < 2;
  $("#batch-more").hidden = questions.length <= FIRST;
  write($("#batch-more"), all ? `Show the first ${FIRST}` : `Show all ${questions.length}`);
  draw($("#batch-questions ul"), shown(), (some) => some.map(questionNode));
}

function questionNode({ text, reason, where, number, line }) {
  const choice = (name, action, fields) =>
    button(name, () => act(action, fields), ".small", { "aria-label": `${name} ${text}`, "data-key": `${name} ${text}` });
  const label = [el("span.mono.clip.under", null, text), el("span.muted.small.under", null, `${reason} · ${where}`)];
  const see = () => act("visit", { number }).then(() => findPlaces(text, line));
  return el(
    "li.row",
    null,
    button(label, see, ".hit.grow", { title: `See “${text}” in place`, "data-key": text }),
    choice("Remove", "scrub-suspects", { texts: [text] }),
    choice("Keep", "dismiss", { text }),
  );
}

function answerNode({ id, label }) {
  const undo = button("Undo", () => act("undo-answer", { answer_id: id }), ".small", { "aria-label": `Undo: ${label}`, "data-key": id });
  return el("li.row", null, el("span.grow.detail", null, label), undo);
}

// A press moves something else under the pointer, which the second half of a double click must not reach.
function onlyOnce(event) {
  if (event.detail > 1 && event.target.closest("button")) event.stopPropagation();
}

for (const page of $$("#batch, #receipts")) page.addEventListener("click", onlyOnce, { capture: true });
$("#batch-remove").addEventListener("click", () => {
  act("scrub-suspects", { texts: shown().map(({ text }) => text) });
  $("#batch h1").focus(); // so that a held Enter does not reach the next ten
});
$("#batch-more").addEventListener("click", () => {
  all = !all;
  showQuestions();
});
$("#receipts-again").addEventListener("click", () => act("send-again"));
$("#receipts-save").addEventListener("click", () => act("save-instead"));
