// Several sessions: their list with its questions, and their receipts.

import { act } from "./api.js";
import { $, button, count, draw, el, showStatus, write, writeOrHide } from "./dom.js";
import { questionList } from "./questions.js";
import { findPlaces } from "./search.js";
import * as searchAll from "./search-all.js";

const see = ({ placeholder, number, line }) => act("visit", { number }).then(() => findPlaces(placeholder, line));
const asked = questionList($("#batch-questions"), $("#batch h1"), see);
let searched; // what the search of all was made of

export const list = {
  enter() {
    searched = null;
  },
  update({ run }) {
    const { title, verdict, status, rows, ready, questions, answers, unmatched, reading_time } = run.listing;
    write($("#batch h1"), title);
    writeOrHide($("#batch-unmatched"), unmatched);
    showRows($("#batch .jobs"), rows, "retry");
    write($("#batch-time"), reading_time && `${reading_time}.`);
    asked.show(status.running && !questions.total ? { ...questions, note: "None so far." } : questions);
    if (searched !== (searched = JSON.stringify([status.running, ready, answers]))) searchAll.refresh();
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
    showRows($("#receipts .jobs"), rows, "send-again");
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

function answerNode({ id, label }) {
  const undo = button("Undo", () => act("undo-answer", { answer_id: id }), ".small", { "aria-label": `Undo: ${label}`, "data-key": id });
  return el("li.row", null, el("span.grow.detail", null, label), undo);
}

$("#receipts-again").addEventListener("click", () => act("send-again"));
$("#receipts-save").addEventListener("click", () => act("save-instead"));
