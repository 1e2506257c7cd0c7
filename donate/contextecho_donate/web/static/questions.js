// What might be private and is still there: the first thing that a review shows.

import { act, wording } from "./api.js";
import { $, button, count, draw, el, write } from "./dom.js";
import { findPlaces } from "./search.js";

const FIRST = wording.questions_at_once;
const section = $("#suspects");
let suspects = [];
let all = false;

export function reset() {
  all = false;
}

const shown = () => (all ? suspects : suspects.slice(0, FIRST));

export function show(open = suspects) {
  suspects = open;
  const hadFocus = section.contains(document.activeElement);
  write($(".count", section), String(suspects.length));
  write($("p", section), suspects.length ? wording.sentences.suspects : wording.sentences.no_suspects);
  $("#remove-suspects").hidden = suspects.length < 2;
  $("#more-suspects").hidden = suspects.length <= FIRST;
  write($("#more-suspects"), all ? `Show the first ${FIRST}` : `Show all ${suspects.length}`);
  draw($("ul", section), shown(), (some) => some.map(questionNode));
  if (hadFocus && !suspects.length) $("#conversation").focus();
}

function questionNode({ text, reason, places, line }) {
  const what = el("span.what", null, el("span.mono.clip", null, text), el("span.muted.small", null, count(places, "place")));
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
  const find = button(label, () => findPlaces(text, line), ".hit.grow", { title: `See “${text}” in place`, "data-key": text });
  return el("li.row", { onkeydown }, find, choice("Remove", "scrub-suspects", { texts: [text] }), choice("Keep", "dismiss", { text }));
}

$("#remove-suspects").addEventListener("click", () => {
  act("scrub-suspects", { texts: shown().map(({ text }) => text) });
  $("#conversation").focus(); // so that a held or repeated Enter does not reach the next ten
});
$("#more-suspects").addEventListener("click", () => {
  all = !all;
  show();
});
