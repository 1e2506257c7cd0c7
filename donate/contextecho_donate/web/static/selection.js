// Scrubbing what is selected in the conversation. The server maps it back to the session's own text.

import { act } from "./api.js";
import { $, $$ } from "./dom.js";

const bubble = $("#scrub-selection");
const LINES = "p, li, tr, pre, .text";

/** The selected part of each text that is in sight, in every message that the selection reaches. */
function selected() {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.rangeCount) return [];
  const range = selection.getRangeAt(0);
  const pieces = [];
  for (const text of $$("#entries .body:not([hidden]) .text").filter((node) => range.intersectsNode(node))) {
    const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
      const start = node === range.startContainer ? range.startOffset : 0;
      const end = node === range.endContainer ? range.endOffset : node.length;
      if (range.intersectsNode(node) && start < end) pieces.push({ node, start, end });
    }
  }
  return pieces.some(({ node, start, end }) => node.data.slice(start, end).trim()) ? pieces : [];
}

function between(one, next) {
  const differs = (selector) => one.parentElement.closest(selector) !== next.parentElement.closest(selector);
  return differs(LINES) ? "\n" : differs("td, th") ? " " : "";
}

export async function scrubSelection() {
  const pieces = selected();
  if (!pieces.length) return;
  const [first, last] = [pieces[0], pieces.at(-1)];
  const lineOf = ({ node }) => node.parentElement.closest(".entry").entry.line;
  const texts = pieces.map(({ node, start, end }, n) => (n ? between(pieces[n - 1].node, node) : "") + node.data.slice(start, end));
  await act("scrub", {
    before: first.node.data.slice(0, first.start),
    text: texts.join(""),
    after: last.node.data.slice(last.end),
    lines: [lineOf(first), lineOf(last)],
  });
  getSelection().removeAllRanges();
}

function placeBubble() {
  const box = selected().length && getSelection().getRangeAt(0).getBoundingClientRect();
  const pane = $("#conversation").getBoundingClientRect();
  bubble.hidden = !box || box.bottom < pane.top || box.top > pane.bottom;
  if (bubble.hidden) return;
  bubble.style.left = `${Math.max(pane.left, Math.min(box.left, pane.right - 200))}px`;
  bubble.style.top = `${Math.min(box.bottom + 8, pane.bottom - 44)}px`;
}

document.addEventListener("selectionchange", placeBubble);
$("#conversation").addEventListener("scroll", placeBubble);
bubble.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the selection
bubble.addEventListener("click", scrubSelection);
