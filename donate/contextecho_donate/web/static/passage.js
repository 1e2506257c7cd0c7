// A window of a long text, with buttons for what lies outside it.

import { button, count, el, marked } from "./dom.js";
import { markup } from "./markup.js";

export function fillPassage(node, passage, read, { whole = false } = {}) {
  const show = (start) => async () => {
    fillPassage(node, await read(start), read);
    node.closest("[tabindex]").focus({ preventScroll: true });
    if (start) node.scrollIntoView({ block: "start" });
  };
  const left = count(passage.length - passage.end, "more character");
  const before = passage.start > 0 && button("Show from the beginning", show(0), ".link.more");
  const after = passage.end < passage.length && button(`Show ${left}`, show(whole ? 0 : passage.end), ".link.more");
  const text = passage.markup.length ? el("div.text.prose", null, markup(passage.markup)) : el("div.text", null, marked(passage));
  node.replaceChildren(...[before, text, after].filter(Boolean));
}
