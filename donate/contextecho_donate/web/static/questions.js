// What was taken out on doubt, and may go back in: of one session, or of all in the list.

import { act } from "./api.js";
import { $, button, draw, el, marked, write } from "./dom.js";

const [FIRST, MORE] = [4, 24];

/** `see` shows a question in place. The keyboard goes on to `next` when the questions are answered. */
export function questionList(section, next, see) {
  const [more, fewer] = [$("[data-more]", section), $("[data-fewer]", section)];
  let questions = { best: [], total: 0, note: "" };
  let limit = FIRST;

  function show(given = questions) {
    const { best, total, note } = (questions = given);
    const hadFocus = section.contains(document.activeElement);
    const shown = best.slice(0, limit);
    write($(".count", section), total.toLocaleString("en"));
    write($("p", section), note);
    more.hidden = shown.length === total;
    more.disabled = shown.length === best.length;
    const left = (total - shown.length).toLocaleString("en");
    write(more, more.disabled ? `${left} more come up as you answer` : `Show ${Math.min(MORE, best.length - shown.length)} more`);
    fewer.hidden = shown.length <= FIRST;
    draw($("ul", section), shown, () => shown.map((question) => questionNode(question, see)));
    if (hadFocus && !total) next.focus();
  }

  more.addEventListener("click", () => {
    const first = limit;
    limit += MORE;
    show();
    $(`li:nth-child(${first + 1}) button`, section)?.focus();
  });
  fewer.addEventListener("click", () => {
    limit = FIRST;
    show();
    $("li button", section).focus();
  });
  return { show, reset: () => (limit = FIRST) };
}

function questionNode(question, see) {
  const { text, reason, where, context } = question;
  const what = el("span.what", null, el("b.mono.clip", null, text), el("span.muted.small", null, `${where} · ${reason}`));
  const choice = (name, key, action) => {
    const at = name.toUpperCase().indexOf(key);
    const attributes = { "aria-label": `${name} ${text}`, "aria-keyshortcuts": key, "data-key": `${name} ${text}` };
    return button([name.slice(0, at), el("u", null, name[at]), name.slice(at + 1)], () => act(action, { text }), ".small", attributes);
  };
  const onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || !/^[bk]$/i.test(event.key)) return;
    $(`[aria-keyshortcuts=${event.key.toUpperCase()}]`, event.currentTarget).click();
  };
  const label = [what, el("span.snippet", null, marked(context))];
  const find = button(label, () => see(question), ".hit.grow", { title: `See “${text}” in place`, "data-key": text });
  return el("li.row", { onkeydown }, find, el("div.choices", null, choice("Put back", "B", "put-back"), choice("Keep out", "K", "keep-out")));
}
