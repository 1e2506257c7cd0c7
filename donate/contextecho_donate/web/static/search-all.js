// Searching all the sessions in the list. A hit opens its session at that place.

import { act, ask } from "./api.js";
import { $, debounced, draw, el, onSubmit, write } from "./dom.js";
import { canScrub, findPlaces, hitNode } from "./search.js";

const box = $("#search-all");
let latest = 0;
let query = "";

export async function refresh() {
  const [sought, mine] = [box.value.trim(), ++latest];
  if ($("#batch").hidden) return;
  const { summary, sessions } = sought ? await ask("search-all", { query: sought }) : { summary: "", sessions: [] };
  if (mine !== latest) return;
  query = sought;
  $("#found-all").hidden = !query;
  $("#batch-questions").hidden = Boolean(query);
  write($("#found-all h2"), summary);
  $("#scrub-all").hidden = !sessions.some(({ hits }) => canScrub(hits));
  write($("#scrub-all"), `Scrub “${query}” everywhere`);
  draw($("#found-all ul"), sessions, () => sessions.map(sessionNode));
}

export function reset() {
  box.value = "";
  return refresh();
}

function sessionNode({ number, title, where, hits }) {
  const open = (hit) => act("visit", { number }).then(() => findPlaces(query, hit.line, hit));
  const head = el("div.row", null, el("b.clip.grow", { title }, `${number}. ${title}`), el("span.muted.small", null, where));
  return el("li", null, head, el("ul.plain", null, hits.map((hit) => hitNode(hit, open))));
}

box.addEventListener("input", debounced(refresh, 250));
onSubmit($("#search-all-form"), () => refresh().then(() => $("#found-all .hit")?.focus()));
$("#scrub-all").addEventListener("click", () => act("scrub-all", { query }).then(reset).then(() => box.focus()));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || $("#batch").hidden || $("dialog[open]") || event.target === box) return;
  event.preventDefault();
  box.select();
});
