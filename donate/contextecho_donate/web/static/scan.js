// The credentials in every session.

import { ask } from "./api.js";
import { $, button, draw, el, showStatus, write } from "./dom.js";

const PAGE = 100;
let limit = PAGE;
let timer;

export function enter() {
  load("start-scan");
}

async function load(name, fields) {
  const { status, lead, summary, what_to_do, rows, found, left, skipped, passed_over } = await ask(name, name === "scan" ? { limit } : fields);
  write($("#scan-lead"), lead);
  showStatus($("#scan-status"), status, () => ask("cancel-scan"));
  const note = $("#scan-summary");
  note.hidden = status.running || Boolean(status.problem);
  note.classList.toggle("caution", left > 0 || skipped.length > 0);
  draw(note, summary, () => [el("b", null, summary || "Stopped."), " ", what_to_do]);
  $("#scan-skipped").hidden = !skipped.length;
  draw($("#scan-skipped ul"), skipped, () => skipped.map((reason) => el("li", null, reason)));
  write($("#scan-passed-over"), passed_over.join(" "));
  draw($("#scan-rows"), rows, () => rows.map(card));
  $("#scan-more").hidden = rows.length >= found;
  $("#scan-again").disabled = status.running;
  clearTimeout(timer);
  if (status.running && !$("#scan").hidden) timer = setTimeout(() => load("scan"), 200);
}

function card({ id, certainty, name, hint, seen, advice, revoke_url, dealt_with, sessions, more }) {
  const badge = el(certainty === "sure" && !dealt_with ? "span.badge.best" : "span.badge", null, dealt_with ? "dealt with" : certainty);
  const mark = ({ detail }) => detail < 2 && ask("mark-credential", { row: id, dealt_with: !dealt_with }).then(() => load("scan"));
  const link = revoke_url && el("a", { href: revoke_url, target: "_blank", rel: "noreferrer" }, revoke_url);
  const places = sessions.map(([place, path]) => el("li", null, place && `${place} `, el("code", null, path)));
  return el(
    "article.card",
    { "aria-label": name },
    el("div.row.wrap", null, el("h2", null, name), el("span.mono.muted.grow", null, hint), badge, button(dealt_with ? "Undo" : "Mark as dealt with", mark, ".small", { "data-key": id })),
    !dealt_with && el("p", null, advice, " ", link),
    el("details", null, el("summary", null, seen), el("ul", null, places, more && el("li", null, more))),
  );
}

$("#scan-again").addEventListener("click", () => load("start-scan", { again: true }));
$("#scan-more").addEventListener("click", () => {
  limit += PAGE;
  load("scan");
});
