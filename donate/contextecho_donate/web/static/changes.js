// Every choice that the donor has made in the review, each with its way back.

import { act, wording } from "./api.js";
import * as conversation from "./conversation.js";
import { $, button, draw, el, onSubmit } from "./dom.js";
import { showRaw } from "./raw.js";
import { findPlaces } from "./search.js";

export function showChanges({ terms, restored, answers, levels, dropped, cut }) {
  const go = (place) => () => conversation.jump(place.line, place);
  const places = (text) => () => findPlaces(text, 1);
  const answer = (undo) => ({ text, outcome, level, placeholder }) =>
    change(text, outcome, places(placeholder || text), undo, { text }, level && levelMenu(text, level, levels));
  const drop = ({ what, place, source, step, elsewhere }) => {
    const back = step ? ["undo", { step }] : source ? ["undrop-source", { source_id: source }] : ["undrop", { place }];
    const dropAll = (offer) => button(offer, () => act("drop-leftovers", { place, source_id: source }), ".small");
    const notes = elsewhere.map(({ text, records, offer }) => el("p.leftover", null, text, records.map(recordLink), offer && dropAll(offer)));
    return change(what, "dropped", go(place), ...back, notes);
  };
  draw($("#changes ul"), [terms, restored, answers, dropped, cut], () => [
    ...terms.map(answer("unscrub")),
    ...restored.map((text) => change(text, "restored", places(text), "unrestore", { text })),
    ...answers.map(answer("ask-again")),
    ...dropped.map(drop),
    cut && change(`All after record ${cut.line}`, "dropped", go(cut), "uncut"),
  ]);
}

function change(what, detail, open, action, fields, more) {
  const label = [el("span.clip", null, what), el("span.muted.small", null, detail)];
  const undo = button("Undo", () => act(action, fields), ".quiet", { "aria-label": `Undo: ${what}`, "data-key": what });
  return el("li", null, el("div.row", null, button(label, open, ".place.grow", { title: what }), undo), more);
}

function levelMenu(text, level, levels) {
  const options = levels.map((value) => el("option", { value, selected: value === level }, wording.levels[value]));
  const onchange = ({ target }) => act("set-level", { text, level: target.value });
  return el("select.level", { onchange, "aria-label": `Where this holds: ${text}`, "data-key": `level ${text}` }, options);
}

function recordLink(line) {
  const open = async () => {
    await conversation.jump(line);
    if ($(".entry.current.kind-record")) showRaw(line);
  };
  return button(`record ${line.toLocaleString("en")}`, open, ".link");
}

onSubmit($("#add-term"), ({ term }) => act("scrub-typed", { text: term }).then(() => $("#add-term").reset()));
