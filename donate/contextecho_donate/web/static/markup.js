// A reply's Markdown, which the server has parsed into plain data. Its text only ever becomes text nodes.

import { el, marked } from "./dom.js";

const TAGS = new Set("p ul ol li blockquote pre code em strong s hr table thead tbody tr th td".split(" "));

export function markup(nodes) {
  return nodes.flatMap((node) => {
    const inside = [...marked(node), ...markup(node.children)];
    if (/^h\d$/.test(node.tag)) return el("p.title", null, inside);
    return TAGS.has(node.tag) ? el(node.tag, { "data-mark": node.mark || undefined }, inside) : inside;
  });
}
