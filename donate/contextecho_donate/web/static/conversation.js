// The conversation: a moving window of at most a few hundred entries over a session of any length.

import { act, ask } from "./api.js";
import { $, $$, button, draw, el, write } from "./dom.js";
import { entryNode, keyOf, press } from "./entries.js";

const MOST_ENTRIES = 240;
const LOOK_AHEAD = 1200; // pixels
const pane = $("#conversation");
const list = $("#entries");
const slider = $("#position");

const view = { show: "conversation", query: "" };
const unfolded = new Set();
let loaded = { entries: [], first: 1, last: 0, lines: 0 };
let cut = null;
let fresh = 0; // the first line that is new since the session was donated
let current = null; // the key of the entry that the keyboard is on
let epoch = 0; // raised by each jump, so that a page asked for before it is thrown away
let busy = false;
let jumping = null; // the jump that is on its way

export function reset() {
  unfolded.clear();
  loaded = { entries: [], first: 1, last: 0, lines: 0 };
  current = null;
  list.replaceChildren();
  Object.assign(view, { show: "conversation", query: "" });
}

/** Read the same place again, after an edit or a change of view. */
export async function reload(changes = {}, review) {
  Object.assign(view, changes);
  if (review) ({ cut, fresh_from: fresh } = review);
  if (fresh && !loaded.lines) return jump(fresh, { focus: false });
  while (jumping) await jumping; // or it would be thrown away, and the old place read again
  const line = topNode()?.entry.line;
  const keepLine = line && !changes.show;
  if (!(await load(keepLine ? "around" : "page", pane.scrollTop > 0 || keepLine ? line ?? 1 : 1))) return;
  if (changes.show) pane.scrollTop = 0;
  fill();
}

/** The message that the reader is on. */
export function place() {
  const { line, part } = (find(current) ?? topNode())?.entry ?? { line: 0, part: 0 };
  return { line, part };
}

export function jump(line, options) {
  const done = goTo(line, options);
  const mine = (jumping = done.catch(() => {}).then(() => jumping === mine && (jumping = null)));
  return done.then(); // a refusal that the caller ignores must still reach the page's handler
}

async function goTo(line, { part, query = view.query, focus = true } = {}) {
  view.query = query;
  if (!(await load("around", line))) return;
  const here = nodes().filter(({ entry }) => entry.line >= Math.min(line, loaded.lines));
  const node = here.find(({ entry }) => entry.line === line && entry.part === part) ?? here[0];
  if (!node) return;
  if (focus) {
    if ($(".fold", node)?.ariaExpanded === "false") press(node, "ENTER");
    makeCurrent(node);
  }
  node.scrollIntoView({ block: "start" });
  if (focus) pane.scrollTop -= 48;
  const match = $(".body mark", node);
  if (match && match.getBoundingClientRect().bottom > pane.getBoundingClientRect().bottom) {
    match.scrollIntoView({ block: "center" });
  }
  fill();
}

async function load(question, line) {
  const mine = ++epoch;
  busy = true;
  try {
    const page = await ask(question, { ...view, line });
    if (mine === epoch) show(page);
  } finally {
    if (mine === epoch) busy = false;
  }
  return mine === epoch;
}

/** Load a page at whichever end the reader is nearing, and let go of the far end. */
async function fill() {
  if (busy || !pane.clientHeight) return;
  const below = loaded.last < loaded.lines && pane.scrollHeight - pane.scrollTop - pane.clientHeight < LOOK_AHEAD;
  if (!below && !(loaded.first > 1 && pane.scrollTop < LOOK_AHEAD)) return;
  const mine = epoch;
  busy = true;
  const line = below ? loaded.last + 1 : loaded.first - 1;
  const page = await ask("page", { ...view, line, backward: !below }).finally(() => mine === epoch && (busy = false));
  if (mine !== epoch) return;
  show(below ? appended(page) : prepended(page));
  fill();
}

function appended(page) {
  const entries = [...loaded.entries, ...page.entries];
  const first = entries.length > MOST_ENTRIES ? entries.at(-MOST_ENTRIES).line : loaded.first;
  return { ...page, first, entries: entries.filter(({ line }) => line >= first) };
}

function prepended(page) {
  const entries = [...page.entries, ...loaded.entries];
  const last = entries.length > MOST_ENTRIES ? entries[MOST_ENTRIES - 1].line : loaded.last;
  return { ...page, last, entries: entries.filter(({ line }) => line <= last) };
}

/** Entries that read the same keep their nodes, so a selection survives; the top one stays where it is on screen. */
function show(page) {
  const anchor = topNode();
  const anchorTop = anchor?.getBoundingClientRect().top;
  const hadFocus = list.contains(document.activeElement);
  const old = new Map(nodes().map((node) => [signature(node.entry), node]));
  const wanted = page.entries.map((entry) => old.get(signature(entry)) ?? entryNode(entry, view.query, unfolded));
  const kept = new Set(wanted);
  for (const node of old.values()) if (!kept.has(node)) node.remove();
  wanted.forEach((node, index) => list.children[index] === node || list.insertBefore(node, list.children[index]));
  loaded = page;
  const firstNew = fresh && wanted.find(({ entry }, n) => entry.line >= fresh && (n || page.first <= fresh));
  for (const node of wanted) node.classList.toggle("first-new", node === firstNew);
  showEnding();
  const same = anchor && find(keyOf(anchor.entry));
  if (same) pane.scrollTop += same.getBoundingClientRect().top - anchorTop;
  if (find(current)) makeCurrent(find(current));
  if (hadFocus && !list.contains(document.activeElement)) (find(current) ?? pane).focus({ preventScroll: true });
  showPosition();
}

function showEnding() {
  const atEnd = loaded.last >= loaded.lines;
  draw($("#ending"), [atEnd, cut], () => {
    if (!atEnd) return el("span", null, "Reading…");
    if (!cut) return el("span", null, "End of the session");
    return [el("span", null, "Everything after this is dropped."), button("Bring it back", () => act("uncut"))];
  });
}

function showPosition() {
  const line = pane.scrollTop > 0 || loaded.first > 1 ? topNode()?.entry.line ?? 1 : 1;
  slider.max = loaded.lines;
  if (document.activeElement !== slider) slider.value = line;
  write($("#position-text"), `Record ${line.toLocaleString("en")} of ${loaded.lines.toLocaleString("en")}`);
}

const signature = (entry) => JSON.stringify({ ...entry, read: null });
const nodes = () => [...list.children];
const find = (key) => nodes().find((node) => keyOf(node.entry) === key);

function topNode() {
  const { top } = pane.getBoundingClientRect();
  return nodes().find((node) => node.getBoundingClientRect().bottom > top + 4);
}

/** Only the current entry's buttons are tab stops, or Tab would never get out of a long session. */
function makeCurrent(node) {
  for (const other of $$(".current", list)) setCurrent(other, false);
  setCurrent(node, true);
  current = keyOf(node.entry);
}

function setCurrent(node, on) {
  node.classList.toggle("current", on);
  for (const control of $$(".head button", node)) control.tabIndex = on ? 0 : -1;
}

list.addEventListener("focusin", ({ target }) => makeCurrent(target.closest(".entry")));

pane.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toUpperCase();
  const node = event.target.closest(".entry");
  if (key === "J" || key === "K") {
    const next = node ? node[key === "J" ? "nextElementSibling" : "previousElementSibling"] : topNode();
    next?.focus({ preventScroll: true });
    next?.firstChild.scrollIntoView({ block: "nearest" });
  } else if (key === "HOME" || key === "END") {
    event.preventDefault();
    jump(key === "HOME" ? 1 : loaded.lines, { focus: false });
  } else if (node && (key === "X" || key === "R" || (key === "ENTER" && event.target === node))) {
    event.preventDefault();
    press(node, key);
  }
});

pane.addEventListener("scroll", () => {
  showPosition();
  fill();
});
slider.addEventListener("input", () => jump(Number(slider.value), { focus: false }));
