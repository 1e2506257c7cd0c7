// Step 3: the panels beside the conversation.

import { act } from "./api.js";
import { showChanges } from "./changes.js";
import * as conversation from "./conversation.js";
import { $, $$, button, count, draw, el, tell, write, writeOrHide } from "./dom.js";
import { questionList } from "./questions.js";
import { refreshRaw, showRaw } from "./raw.js";
import { nextUnread, showReading } from "./reading.js";
import * as removed from "./removed.js";
import * as search from "./search.js";
import { scrubSelection } from "./selection.js";
import "./share.js";
import * as sources from "./sources.js";

const questions = questionList($("#questions"), $("#conversation"), ({ placeholder, line }) => search.findPlaces(placeholder, line));
let review;

export function enter() {
  review = null;
  $("#show input").checked = true;
  for (const part of [conversation, questions, search, removed, sources]) part.reset();
}

export function update({ run }) {
  const { several } = run;
  $("#to-consent").hidden = several;
  write($("#review [data-go=redact]"), several ? "Back to the list" : "Back");
  $("#review [data-go=redact]").classList.toggle("primary", several);
  const before = review;
  review = run.review;
  if (review.revision !== before?.revision) {
    conversation.reload({}, review);
    search.refresh();
    sources.refresh();
    refreshRaw();
  }
  const { problem } = review.status;
  if (problem && !before?.status.problem) tell(`${problem.cause} ${problem.remedy}`, { bad: true });
  write($("#review-summary"), `${review.summary} · ${run.title}`);
  $("#continuation").hidden = !run.continuation;
  writeOrHide($("#unmatched"), review.unmatched);
  $("#show label:last-child").hidden = !["everything", "prose"].includes(review.scope);
  showFindings();
  questions.show(review.questions);
  showChanges(review);
  showReading(review);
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
  $("#to-consent").disabled = $("#share").disabled = !ready;
  if (!undo && document.activeElement === $("#undo")) $("#conversation").focus();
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

function checkNode({ name, findings, note, ran }) {
  const result = !ran ? "could not run" : findings ? count(findings, "finding") : "none found";
  const what = el("span.grow", null, name, note && el("span.muted.small.under", null, note));
  return el("li.row.check", null, what, el(`span.small.${ran && !findings ? "good" : "bad"}`, null, result));
}

$("#undo").addEventListener("click", () => act("undo"));
$("#recheck").addEventListener("click", () => act("retry"));
for (const choice of $$("#show input")) choice.addEventListener("change", () => conversation.reload({ show: choice.value }));

addEventListener("keydown", (event) => {
  if ($("#review").hidden || $("dialog[open]") || event.target.matches("input:not([type=radio], [type=range])")) return;
  const command = event.ctrlKey || event.metaKey;
  if (command && !event.shiftKey && event.key === "z") act("undo");
  else if (!command && event.key === "/") $("#search").select();
  else if (!command && event.key.toLowerCase() === "s") scrubSelection();
  else if (!command && event.key.toLowerCase() === "n") nextUnread();
  else return;
  event.preventDefault();
});
