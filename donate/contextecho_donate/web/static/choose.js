// Step 1: the session list.

import { act, ask, wording } from "./api.js";
import { $, $$, count, debounced, draw, el, onSubmit, write, writeOrHide } from "./dom.js";

const PAGE = 100;
const A_TO_Z = ["title", "project", "agent"];
const wanted = { query: "", sort: "suggested", descending: true, limit: PAGE };
let latest = 0;
let listed = []; // the ids of the rows that "tick all" takes
let ticked = new Set();
let ticking = 0; // ticks that the server has not answered

export const enter = load;

async function load() {
  const mine = ++latest;
  const listing = await ask("sessions", wanted);
  if (mine !== latest) return;
  if (!ticking) ticked = new Set(listing.ticked);
  show(listing);
  if (listing.scanning && !$("#choose").hidden) setTimeout(() => mine === latest && load(), listing.found ? 400 : 50);
}

function show({ rows, matching, found, scanning, skipped, looked_in, why_none, offer }) {
  const none = !found && !scanning;
  $("#listing").hidden = none;
  $("#no-sessions").hidden = !none;
  $("#more-sessions").hidden = rows.length >= matching;
  $("#skipped").hidden = !skipped.length;
  const counted = matching === found ? count(found, "session") : `${matching} of ${count(found, "session")}`;
  write($("#session-count"), scanning ? `${counted}, still looking…` : counted);
  write($("#skipped summary"), `${count(skipped.length, "file")} could not be read`);
  draw($("#skipped ul"), skipped, () => skipped.map((reason) => el("li", null, reason)));
  writeOrHide($("#offer"), offer);
  write($("#why-none"), why_none);
  draw($("#looked-in"), looked_in, () => looked_in.map((place) => el("li", null, place)));
  draw($("#sessions tbody"), [rows, scanning && !rows.length], () =>
    rows.length ? rows.map(row) : el("tr", null, el("td", { colspan: 9 }, scanning ? "Looking…" : "Nothing matches.")),
  );
  listed = rows.filter(({ has_more }) => has_more).map(({ id }) => id);
  showTicks();
  for (const header of $$("#sessions [data-sort]")) {
    const order = wanted.descending ? "descending" : "ascending";
    header.parentNode.ariaSort = header.dataset.sort === wanted.sort ? order : null;
  }
}

function showTicks() {
  for (const box of $$("#sessions tbody input")) box.checked = ticked.has(Number(box.value));
  const all = listed.length > 0 && listed.every((id) => ticked.has(id));
  Object.assign($("#tick-all"), { checked: all, indeterminate: !all && listed.some((id) => ticked.has(id)) });
  $("#choose-ticked").hidden = $("#untick").hidden = !ticked.size;
  write($("#choose-ticked"), `Continue with ${count(ticked.size, "session")}`);
}

async function tick(ids, wanted) {
  for (const id of ids) ticked[wanted ? "add" : "delete"](id);
  showTicks();
  ticking++;
  latest++; // a list that is on its way has the old ticks
  await act("tick", { numbers: ids, wanted }).finally(() => --ticking || load());
}

function row(session) {
  const onchange = ({ target }) => tick([session.id], target.checked);
  const box = el("input", { type: "checkbox", value: session.id, disabled: Boolean(session.refusal), "aria-label": `Tick ${session.title}`, "data-key": `tick ${session.id}`, onchange });
  const title = el("button.title.clip", { type: "button", title: session.title, "data-key": session.id }, session.title);
  const fork = session.continuation && el("span.badge", { title: wording.sentences.continuation }, "Fork");
  const why = session.refusal && el("span.muted.small.under.why", null, session.refusal);
  return el(
    "tr",
    { onclick: ({ target }) => target.closest(".tick, .limit") || act("choose", { number: session.id }) },
    el("td.tick", null, el("label", null, box)),
    el("th", { scope: "row" }, el("div.row", null, title, fork, session.status && el("span.badge", null, session.status)), why),
    el("td", null, el("div.row", null, el("span.clip.grow", { title: session.project }, session.project), limitButton(session))),
    el("td", null, session.agent),
    el("td", null, session.date),
    el("td.number", null, session.turns.toLocaleString("en")),
    el("td.number", null, String(session.compactions)),
    el("td.number", null, session.size),
    el("td", null, el(`span.badge.${session.usefulness.toLowerCase()}`, null, session.usefulness)),
  );
}

function limitButton({ id, can, project }) {
  const wanted = can === "forbid";
  const title = wording.sentences[wanted ? "never_send" : "allow_again"];
  const onclick = ({ detail }) => detail > 1 || act("never-send", { number: id, wanted }).finally(load); // a double click is one
  return can && el(`button.limit.${can}`, { type: "button", title, "aria-label": `${title}: ${project}`, "data-key": `limit ${id}`, onclick }, wanted ? "Never send" : "Allow");
}

function change(changes) {
  Object.assign(wanted, { limit: PAGE }, changes);
  load();
}

$("#session-search").addEventListener("input", debounced(() => change({ query: $("#session-search").value }), 100));
$("#more-sessions").addEventListener("click", () => change({ limit: wanted.limit + PAGE }));
$("#tick-all").addEventListener("change", ({ target }) => tick(listed, target.checked));
$("#untick").addEventListener("click", () => tick([...ticked], false));
$("#choose-ticked").addEventListener("click", () => act("choose-ticked"));
$("#try-sample").addEventListener("click", () => act("sample"));
onSubmit($("#open-path"), ({ path }) => act("open", { path }));

for (const header of $$("#sessions [data-sort]")) {
  const { sort } = header.dataset;
  header.addEventListener("click", () =>
    change({ sort, descending: sort === wanted.sort ? !wanted.descending : !A_TO_Z.includes(sort) }),
  );
}

$("#listing").addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [$("#session-search"), ...$$("#sessions .title")];
  if (!step || !stops.includes(event.target)) return;
  event.preventDefault();
  stops[stops.indexOf(event.target) + step]?.focus();
});
