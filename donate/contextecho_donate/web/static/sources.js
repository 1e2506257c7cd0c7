// The files, folders and tools that the agent drew on. One press drops all from any of them.

import { act, ask, wording } from "./api.js";
import * as conversation from "./conversation.js";
import { $, button, draw, el, write } from "./dom.js";

const AT_ONCE = 12;
const panel = $("#sources");
const filter = $("#source-filter");
let rows = [];
let limit = AT_ONCE;
let latest = 0;

export function reset() {
  panel.open = false;
  filter.value = "";
  rows = [];
  show();
}

export async function refresh() {
  if (!panel.open) return;
  const mine = ++latest;
  const found = await ask("sources");
  if (mine !== latest) return;
  // Each row keeps its place, or the next one would move under the pointer.
  const order = new Map(rows.map(({ id }, index) => [id, index]));
  rows = found.sort((a, b) => (order.get(a.id) ?? rows.length) - (order.get(b.id) ?? rows.length));
  write($("p", panel), rows.length ? wording.sentences.sources : wording.sentences.no_sources);
  show();
}

function show() {
  const sought = filter.value.trim().toLowerCase();
  const matching = rows.filter(({ kind, name }) => `${kind} ${name}`.toLowerCase().includes(sought));
  $("#more-sources").hidden = matching.length <= limit;
  write($("#more-sources"), `Show all ${matching.length.toLocaleString("en")}`);
  draw($("ul", panel), matching.slice(0, limit), (some) => some.map(rowNode));
}

function rowNode({ id, kind, name, size, dropped, first }) {
  const label = [el("span.mono", null, name), el("span.muted.small", null, `${kind} · ${size}`)];
  const [what, action] = dropped ? ["Bring back", "undrop-source"] : ["Drop", "drop-source"];
  return el(
    "li.row",
    null,
    button(label, () => conversation.jump(first.line, first), ".hit.grow", { title: "Go to its first use" }),
    button(what, () => act(action, { source_id: id }), ".small", { "aria-label": `${what} all from ${name}`, "data-key": id }),
  );
}

panel.addEventListener("toggle", () => {
  limit = AT_ONCE;
  rows = [];
  refresh();
});
filter.addEventListener("input", show);
$("#more-sources").addEventListener("click", () => {
  limit = Infinity;
  show();
});
