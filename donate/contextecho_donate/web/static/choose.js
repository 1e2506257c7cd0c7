// Step 1: the session list.

import { act, ask, wording } from "./api.js";
import { $, $$, count, debounced, draw, el, onSubmit, write } from "./dom.js";

const PAGE = 100;
const A_TO_Z = ["title", "project", "agent"];
const wanted = { query: "", sort: "date", ascending: false, limit: PAGE };
let latest = 0;

export function enter() {
  load();
}

async function load() {
  const mine = ++latest;
  const listing = await ask("sessions", wanted);
  if (mine !== latest) return;
  show(listing);
  if (listing.scanning && !$("#choose").hidden) setTimeout(() => mine === latest && load(), listing.found ? 400 : 50);
}

function show({ rows, matching, found, scanning, skipped, looked_in, why_none }) {
  const none = !found && !scanning;
  $("#listing").hidden = none;
  $("#no-sessions").hidden = !none;
  $("#more-sessions").hidden = rows.length >= matching;
  $("#skipped").hidden = !skipped.length;
  const counted = matching === found ? count(found, "session") : `${matching} of ${count(found, "session")}`;
  write($("#session-count"), scanning ? `${counted}, still looking…` : counted);
  write($("#skipped summary"), `${count(skipped.length, "file")} could not be read`);
  draw($("#skipped ul"), skipped, () => skipped.map((reason) => el("li", null, reason)));
  write($("#why-none"), why_none);
  draw($("#looked-in"), looked_in, () => looked_in.map((place) => el("li", null, place)));
  draw($("#sessions tbody"), [rows, scanning && !rows.length], () =>
    rows.length ? rows.map(row) : el("tr", null, el("td", { colspan: 8 }, scanning ? "Looking…" : "Nothing matches.")),
  );
  for (const header of $$("#sessions [data-sort]")) {
    const order = wanted.ascending ? "ascending" : "descending";
    header.parentNode.ariaSort = header.dataset.sort === wanted.sort ? order : null;
  }
}

function row(session) {
  const title = el("button.title.clip", { type: "button", title: session.title, "data-key": session.id }, session.title);
  const fork = session.continuation && el("span.badge", { title: wording.sentences.continuation }, "Fork");
  return el(
    "tr",
    { onclick: () => act("choose", { id: session.id }) },
    el("th", { scope: "row" }, el("div.row", null, title, fork, session.status && el("span.badge", null, session.status))),
    el("td.clip", { title: session.project }, session.project),
    el("td", null, session.agent),
    el("td", null, session.date),
    el("td.number", null, session.turns.toLocaleString("en")),
    el("td.number", null, String(session.compactions)),
    el("td.number", null, session.size),
    el("td", null, el(`span.badge.${session.usefulness.toLowerCase()}`, null, session.usefulness)),
  );
}

function change(changes) {
  Object.assign(wanted, { limit: PAGE }, changes);
  load();
}

$("#session-search").addEventListener("input", debounced(() => change({ query: $("#session-search").value }), 100));
$("#more-sessions").addEventListener("click", () => change({ limit: wanted.limit + PAGE }));
$("#try-sample").addEventListener("click", () => act("sample"));
onSubmit($("#open-path"), ({ path }) => act("open", { path }));

for (const header of $$("#sessions [data-sort]")) {
  const { sort } = header.dataset;
  header.addEventListener("click", () =>
    change({ sort, ascending: sort === wanted.sort ? !wanted.ascending : A_TO_Z.includes(sort) }),
  );
}

$("#listing").addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [$("#session-search"), ...$$("#sessions .title")];
  if (!step || !stops.includes(event.target)) return;
  event.preventDefault();
  stops[stops.indexOf(event.target) + step]?.focus();
});
