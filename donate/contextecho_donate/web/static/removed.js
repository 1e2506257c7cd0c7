// What was removed, by kind and by value. An original reaches the page only when it is asked for.

import { act, ask, wording } from "./api.js";
import { $, button, count, draw, el, tell, write } from "./dom.js";
import { findPlaces } from "./search.js";

const opened = new Map(); // for each unfolded kind, how many of its values were listed

export function reset() {
  opened.clear();
  draw($("#groups"), null, () => []);
}

export function showRemoved({ groups, notes, revision }) {
  write($("#notes"), notes.join(" "));
  draw($("#groups"), [groups, revision], () =>
    groups.length ? groups.map(groupNode) : el("p.muted.small", null, "Nothing needed removing."),
  );
}

function groupNode({ kind, title, values, places }) {
  const list = el("ul.plain");
  const totals = [values, places].map((number) => el("span.figure", null, number ? number.toLocaleString("en") : ""));
  const label = `${title}: ${values ? count(values, "value") : "replaced"} in ${count(places, "place")}`;
  const summary = el("summary", { "data-key": kind, "aria-label": label }, el("span.grow", null, title), totals);
  const node = el("details.group", { open: opened.has(kind) }, summary, list);
  node.addEventListener("toggle", () => {
    if (node.open) opened.set(kind, opened.get(kind) ?? 0);
    else opened.delete(kind);
    list.replaceChildren();
    if (node.open && values) addValues(list, kind, 0);
    else if (node.open) list.append(el("li.muted.small", null, wording.sentences.unlisted));
  });
  return node;
}

async function addValues(list, kind, start) {
  const { values, more } = await ask("removed", { kind, start });
  const end = start + values.length;
  const next = el("li", null, button("Show more", () => addValues(list, kind, end), ".link"));
  const hadFocus = list.lastChild?.contains(document.activeElement);
  if (start) list.lastChild?.remove();
  list.append(...values.map(valueNode), ...(more ? [next] : []));
  if (hadFocus) $("button", list.children[start]).focus();
  if (more && end < opened.get(kind)) await addValues(list, kind, end);
  else if (opened.has(kind)) opened.set(kind, end);
}

export function valueNode({ id, placeholder, places, line, restorable, reason, caveat }) {
  const original = el("p.original.mono", { hidden: true });
  const reveal = button("Show", toggle, ".quiet", { "aria-label": `Show the original of ${placeholder}`, "aria-expanded": "false" });
  async function toggle() {
    original.textContent = original.hidden ? await ask("reveal", { value_id: id }) : "";
    original.hidden = !original.hidden;
    reveal.textContent = original.hidden ? "Show" : "Hide";
    reveal.ariaExpanded = !original.hidden;
  }
  const restore = () => act("restore", { value_id: id }).then(() => tell("Restored. It will be sent as it was."));
  const label = [el("span.replaced.clip", null, placeholder), el("span.muted.small", null, `×${places}`)];
  const row = el(
    "div.row",
    null,
    button(label, () => findPlaces(placeholder, line), ".place.grow", { title: "List its places" }),
    reveal,
    restorable && button("Restore", restore, ".quiet", { "aria-label": `Restore ${placeholder}` }),
  );
  const why = (reason || caveat) && el("p.why.muted", null, reason, reason && caveat && " · ", caveat && el("b", null, caveat));
  return el("li", null, row, why, original);
}
