// Step 3: the panels beside the conversation, and scrubbing by selection.

import { act } from "./api.js";
import * as conversation from "./conversation.js";
import { $, $$, button, count, draw, el, onSubmit, tell, write } from "./dom.js";
import * as questions from "./questions.js";
import { refreshRaw, showRaw } from "./raw.js";
import * as removed from "./removed.js";
import * as search from "./search.js";

const bubble = $("#scrub-selection");
let review;

export function enter() {
  review = null;
  $("#show input").checked = true;
  for (const part of [conversation, questions, search, removed]) part.reset();
}

export function update({ session }) {
  const before = review;
  review = session.review;
  if (review.revision !== before?.revision) {
    conversation.reload({}, review);
    search.refresh();
    refreshRaw();
  }
  const { problem } = review.status;
  if (problem && !before?.status.problem) tell(`${problem.cause} ${problem.remedy}`, { bad: true });
  write($("#review-summary"), `${session.row.title} · ${review.summary}`);
  $("#continuation").hidden = !session.row.continuation;
  showFindings();
  questions.show(review.suspects);
  showChanges();
  removed.showRemoved(review);
  draw($("#checks ul"), review.checks, (checks) => checks.map(checkNode));
  showFooter();
}

function showFooter() {
  const { status, ready, verdict, undo } = review;
  write($("#verdict"), verdict);
  $("#verdict").className = ready ? "passed" : status.running ? "waiting" : "bad";
  $("#catching-up").hidden = !status.running;
  $("#catching-up").title = status.stage;
  $("#catching-up").value = status.total ? status.done / status.total : 0;
  $("#recheck").hidden = !status.problem;
  $("#to-consent").disabled = !ready;
  $("#undo").disabled = !undo;
  write($("#undo"), `Undo ${undo}`.trim());
}

function showFindings() {
  $("#findings").hidden = !review.findings.length;
  draw($("#findings ul"), review.findings, (findings) =>
    findings.map(({ line, check, kind }, index) => {
      const open = () => conversation.jump(line).then(() => showRaw(line, "", `The check “${check}” found: ${kind}.`));
      const label = [el("span", null, kind), el("span.muted.small", null, `${check} · record ${line}`)];
      return el("li", null, button(label, open, ".hit", { "data-key": index }));
    }),
  );
}

function showChanges() {
  const { terms, restored, drops, cut } = review;
  const change = (what, detail, open, action, fields) =>
    el(
      "li.row",
      null,
      button([el("span.clip", null, what), el("span.muted.small", null, detail)], open, ".place.grow", { title: what }),
      button("Undo", () => act(action, fields), ".quiet", { "aria-label": `Undo: ${what}`, "data-key": what }),
    );
  const go = (place) => () => conversation.jump(place.line, place);
  const places = (text) => () => search.findPlaces(text, 1);
  draw($("#changes ul"), [terms, restored, drops, cut], () => [
    ...terms.map(({ text, outcome, placeholder }) => change(text, outcome, places(placeholder || text), "unscrub", { text })),
    ...restored.map((text) => change(text, "restored", places(text), "unrestore", { text })),
    ...drops.map((place) => change(`Record ${place.line}`, "dropped", go(place), "undrop", place)),
    cut && change(`All after record ${cut.line}`, "dropped", go(cut), "uncut"),
  ]);
}

function checkNode({ name, findings, note, ran }) {
  const result = !ran ? "could not run" : findings ? count(findings, "finding") : "none found";
  const what = el("span.grow", null, name, note && el("span.muted.small.under", null, note));
  return el("li.row.check", null, what, el(`span.small.${ran && !findings ? "good" : "bad"}`, null, result));
}

function selected() {
  const selection = getSelection();
  const text = selection.anchorNode?.parentElement?.closest("#entries .text");
  if (selection.isCollapsed || !text) return null;
  const range = selection.getRangeAt(0).cloneRange();
  if (!text.contains(range.startContainer)) range.setStart(text, 0);
  if (!text.contains(range.endContainer)) range.setEnd(text, text.childNodes.length);
  return range.toString().trim() ? range : null;
}

function placeBubble() {
  const box = selected()?.getBoundingClientRect();
  const pane = $("#conversation").getBoundingClientRect();
  bubble.hidden = !box || box.bottom < pane.top || box.bottom > pane.bottom;
  if (bubble.hidden) return;
  bubble.style.left = `${Math.min(box.left, pane.right - 200)}px`;
  bubble.style.top = `${box.bottom + 8}px`;
}

async function scrubSelection() {
  const range = selected();
  if (!range) return;
  const { startContainer: first, startOffset: start, endContainer: last, endOffset: end } = range;
  await act("scrub", { before: first.data?.slice(0, start), text: range.toString(), after: last.data?.slice(end) });
  getSelection().removeAllRanges();
}

document.addEventListener("selectionchange", placeBubble);
$("#conversation").addEventListener("scroll", placeBubble);
bubble.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the selection
bubble.addEventListener("click", scrubSelection);
$("#undo").addEventListener("click", () => act("undo"));
$("#recheck").addEventListener("click", () => act("recheck"));
for (const choice of $$("#show input")) choice.addEventListener("change", () => conversation.reload({ show: choice.value }));
onSubmit($("#add-term"), ({ term }) => act("scrub", { text: term }).then(() => $("#add-term").reset()));

addEventListener("keydown", (event) => {
  if ($("#review").hidden || $("dialog[open]") || event.target.matches("input:not([type=radio], [type=range])")) return;
  const command = event.ctrlKey || event.metaKey;
  if (command && !event.shiftKey && event.key === "z") act("undo");
  else if (!command && event.key === "/") $("#search").select();
  else if (!command && event.key.toLowerCase() === "s") scrubSelection();
  else return;
  event.preventDefault();
});
