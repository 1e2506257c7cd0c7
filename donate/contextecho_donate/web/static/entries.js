// One message of the conversation.

import { act, ask, wording } from "./api.js";
import { $, button, el, marked, tell } from "./dom.js";
import { fillPassage } from "./passage.js";
import { showRaw } from "./raw.js";
import { share } from "./share.js";

export const keyOf = ({ line, part }) => `${line}:${part}`;

/** `unfolded` holds the keys of the entries that the reader has opened. */
export function entryNode(entry, query, unfolded) {
  const key = keyOf(entry);
  const node = el(`article.entry.kind-${entry.kind}`, { tabindex: -1, "aria-label": `${entry.label}, record ${entry.line}` });
  node.entry = entry;
  node.classList.toggle("dropped", entry.dropped);
  node.classList.toggle("unread", !entry.read);
  if (entry.kind === "compaction") {
    node.append(el("div.head", null, el("span.rule", null, "The conversation was compacted here"), actions(entry, query)));
  } else if (entry.folded) {
    const text = body(entry, query);
    const gist = el("span.gist.clip", null, marked(entry.gist));
    const fold = button([el("b", null, entry.label), gist], () => unfold(text.hidden), ".fold", { tabindex: -1 });
    const unfold = (open) => {
      text.hidden = !open;
      fold.ariaExpanded = open;
      unfolded[open ? "add" : "delete"](key);
    };
    unfold(unfolded.has(key));
    node.append(el("div.head", null, fold, actions(entry, query)), text);
  } else {
    const who = [el("b", null, entry.label), el("span.muted.small.grow", null, [entry.turn && `Turn ${entry.turn}`, when(entry.time)].filter(Boolean).join(" · "))];
    node.append(el("div.head", null, who, actions(entry, query)), body(entry, query));
  }
  return node;
}

function when(time) {
  const date = new Date(time);
  return Number.isNaN(+date) ? "" : date.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

function body(entry, query) {
  const node = el("div.body");
  const read = (start) => ask("text", { place: { line: entry.line, part: entry.part }, start, query });
  fillPassage(node, entry.body, read, { whole: true });
  return node;
}

function actions(entry, query) {
  const place = { line: entry.line, part: entry.part };
  const small = (label, key, onclick) => button(label, onclick, ".quiet", { tabindex: -1, "aria-keyshortcuts": key });
  const drop = () => act("drop", { place }).then(() => tell(`Dropped. ${wording.sentences.drop}`));
  const cut = () => act("cut", { place }).then(() => tell("Everything after that message is dropped."));
  return el(
    "div.actions",
    null,
    entry.dropped && small("Bring back", "X", () => act("undrop", { place })),
    !entry.dropped && entry.kind !== "compaction" && small("Drop", "X", drop),
    small("Drop all after", undefined, cut),
    entry.turn && small("Share from here", undefined, () => share(`${entry.turn}-`)),
    small("Raw", "R", () => showRaw(entry.line, query)),
  );
}

export function press(node, key) {
  const target = key === "ENTER" ? $(".fold", node) : $(`[aria-keyshortcuts="${key}"]`, node);
  target?.click();
}
