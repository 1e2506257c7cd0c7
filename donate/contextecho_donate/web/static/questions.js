// What might be private and is still there: of one session, or of all in the list.

import { act, wording } from "./api.js";
import { $, button, draw, el, write } from "./dom.js";

const FIRST = wording.questions_at_once;

/** `see` shows a question in place. The keyboard goes on to `next` when the questions are answered. */
export function questionList(section, next, see) {
  const [removeAll, more] = [$(".row > button", section), $(".link", section)];
  let questions = [];
  let all = false;
  const shown = () => (all ? questions : questions.slice(0, FIRST));

  function redraw() {
    const hadFocus = section.contains(document.activeElement);
    write($(".count", section), String(questions.length));
    removeAll.hidden = questions.length < 2;
    more.hidden = questions.length <= FIRST;
    write(more, all ? `Show the first ${FIRST}` : `Show all ${questions.length}`);
    draw($("ul", section), shown(), (some) => some.map((question) => questionNode(question, see)));
    if (hadFocus && !questions.length) next.focus();
  }

  function show(open, note) {
    questions = open;
    write($("p", section), note);
    redraw();
  }

  removeAll.addEventListener("click", () => {
    act("scrub-suspects", { texts: shown().map(({ text }) => text) });
    next.focus(); // so that a held or repeated Enter does not reach the next ten
  });
  more.addEventListener("click", () => {
    all = !all;
    redraw();
  });
  return { show, reset: () => (all = false) };
}

function questionNode(question, see) {
  const { text, reason, where } = question;
  const what = el("span.what", null, el("span.mono.clip", null, text), el("span.muted.small", null, where));
  const label = [what, el("span.muted.small", null, reason)];
  const choice = (name, action, fields) =>
    button([el("u", null, name[0]), name.slice(1)], () => act(action, fields), ".small", {
      "aria-label": `${name} ${text}`,
      "aria-keyshortcuts": name[0],
      "data-key": `${name} ${text}`,
    });
  const onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || !/^[rk]$/i.test(event.key)) return;
    $(`[aria-keyshortcuts=${event.key.toUpperCase()}]`, event.currentTarget).click();
  };
  const find = button(label, () => see(question), ".hit.grow", { title: `See “${text}” in place`, "data-key": text });
  return el("li.row", { onkeydown }, find, choice("Remove", "scrub-suspects", { texts: [text] }), choice("Keep", "dismiss", { text }));
}
