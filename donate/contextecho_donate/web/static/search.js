// Search results take the side panel's place, so the conversation stays in sight.

import { act, ask, wording } from "./api.js";
import * as conversation from "./conversation.js";
import { $, button, count, debounced, draw, el, marked, onSubmit, write } from "./dom.js";
import { showRaw } from "./raw.js";
import { valueNode } from "./removed.js";

const box = $("#search");
const NOTHING = { query: "", hits: [], more: false, values: [] };
let results = NOTHING;
let latest = 0;
let opener = null;

export function reset() {
  box.value = "";
  latest++;
  show(NOTHING);
}

/** List every place of `text`, and go to `hit` or the first. `line` is where to go if searching cannot find it. */
export async function findPlaces(text, line, hit) {
  opener = document.activeElement;
  box.value = text;
  await refresh();
  if (results.hits.length) $("#hits button").focus();
  const first = hit ?? results.hits.find(({ raw }) => !raw) ?? results.hits[0];
  if (first) open(first);
  else conversation.jump(line, { query: "" });
}

export async function refresh(after = 0) {
  const query = box.value.trim();
  const mine = ++latest;
  if (!query) return show(NOTHING);
  const [{ hits, more }, values] = await Promise.all([ask("search", { query, after }), ask("removed-as", { query })]);
  if (mine === latest) show({ query, hits: after ? [...results.hits, ...hits] : hits, more, values });
}

function show(found) {
  results = found;
  const { query, hits, more, values } = found;
  $("#results").hidden = !query;
  $("#panels").hidden = Boolean(query);
  $("#more-hits").hidden = !more;
  $("#scrub-query").hidden = !canScrub(hits);
  write($("#scrub-query"), `Scrub “${query}” everywhere`);
  const total = more ? `more than ${count(hits.length, "record")}` : count(hits.length, "record");
  write($("#results-title"), hits.length ? `Found in ${total}` : "Not in anything that will be sent");
  draw($("#hits"), hits, () => hits.map((hit) => hitNode(hit, open)));
  draw($("#taken-out"), values, () => values.length && [el("li.muted.small", null, "Taken out as"), ...values.map(valueNode)]);
}

export const canScrub = (hits) => hits.some((hit) => hit.snippet.spans.some((span) => span.match && !span.replaced));

export function hitNode(hit, open) {
  const where = el("span.muted.small", null, `${hit.label} · record ${hit.line.toLocaleString("en")}`);
  const label = [where, el("span.snippet", null, marked(hit.snippet))];
  return el("li", null, button(label, () => open(hit), ".hit", { "data-key": hit.line }));
}

async function open(hit) {
  await conversation.jump(hit.line, { part: hit.part, query: results.query });
  if (hit.raw) showRaw(hit.line, results.query, wording.sentences.hidden_match);
}

function close() {
  reset();
  conversation.reload({ query: "" });
  (opener?.isConnected ? opener : box).focus();
  opener = null;
}

const typed = () => refresh().then(() => conversation.reload({ query: results.query }));
box.addEventListener("input", debounced(() => box.value.trim() !== results.query && typed(), 200));
onSubmit($("#search-form"), () => box.value.trim() && findPlaces(box.value, 1));
$("#more-hits").addEventListener("click", () => refresh(results.hits.at(-1).line));
$("#close-results").addEventListener("click", close);
$("#scrub-query").addEventListener("click", () => act("scrub-matches", { query: results.query }).then(close));
$("#results").addEventListener("keydown", (event) => event.key === "Escape" && close());
$("#entries").addEventListener("click", ({ target }) => {
  if (!target.matches(".body .replaced") || !getSelection().isCollapsed) return;
  box.value = target.textContent;
  typed();
});
