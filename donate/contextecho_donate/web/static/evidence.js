// A report's claims, each of which opens the replies that it counts, and the anchor with which it ends.

import { ask } from "./api.js";
import { button, el, tell, withCode } from "./dom.js";
import { markup } from "./markup.js";

export function claimNode({ text, opens }, answer) {
  const quotes = el("div.quotes");
  const ontoggle = async ({ target }) => {
    if (target.open) quotes.replaceChildren(...(await ask("quotes", { claim: text })).map(quoteNode));
  };
  const summary = el("summary", null, el("span", null, text !== answer && `${text} `, el("span.opens", null, opens)));
  return el("details.claim", { ontoggle }, summary, quotes);
}

function quoteNode(quote) {
  return el("article", null, el("p.muted.small", null, quote.label), el("div.text.prose", { dir: "auto" }, markup(quote.markup)));
}

export function anchorNode({ anchor, about_the_anchor }) {
  const copy = () => navigator.clipboard.writeText(anchor).then(() => tell("The anchor is on the clipboard."));
  return el(
    "div.anchor",
    null,
    el("h3", null, "The anchor: a reminder that you can use today"),
    about_the_anchor.map((paragraph) => el("p.muted.small", null, withCode(paragraph))),
    el("pre", null, anchor),
    button("Copy the anchor", copy),
  );
}
