// The credentials in every session.

import { ask } from "./api.js";
import { $, draw, el, showStatus, write } from "./dom.js";

const PAGE = 100;
let limit = PAGE;
let timer;

export function enter() {
  load("start-scan");
}

async function load(name, fields) {
  const { status, lead, summary, what_to_do, rows, found, skipped, passed_over } = await ask(name, name === "scan" ? { limit } : fields);
  write($("#scan-lead"), lead);
  showStatus($("#scan-status"), status, () => ask("cancel-scan"));
  const note = $("#scan-summary");
  note.hidden = status.running || Boolean(status.problem);
  note.classList.toggle("caution", found > 0 || skipped.length > 0);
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

function card({ certainty, name, hint, seen, advice, sessions, more }) {
  const badge = el(certainty === "sure" ? "span.badge.best" : "span.badge", null, certainty);
  const places = sessions.map(([place, path]) => el("li", null, place && `${place} `, el("code", null, path)));
  return el(
    "article.card",
    { "aria-label": name },
    el("div.row", null, el("h2", null, name), el("span.mono.muted.grow", null, hint), badge),
    el("p", null, advice),
    el("details", null, el("summary", null, seen), el("ul", null, places, more && el("li", null, more))),
  );
}

$("#scan-again").addEventListener("click", () => load("start-scan", { again: true }));
$("#scan-more").addEventListener("click", () => {
  limit += PAGE;
  load("scan");
});
