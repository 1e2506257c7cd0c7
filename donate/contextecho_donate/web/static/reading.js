// What has been read, and what is left. A message is read once all its text has been in sight for a moment.

import { act, ask } from "./api.js";
import * as conversation from "./conversation.js";
import { $, $$, draw, el, tell, write } from "./dom.js";

const MOMENT = 400;
const pane = $("#conversation");
let before = new Set();

export function showReading({ reading: shares, reading_time }) {
  write($("#reading-time"), reading_time);
  const number = (value) => value.toLocaleString("en");
  draw($("#reading"), shares, () =>
    shares.map(({ title, read, messages }) =>
      el(read < messages ? "span" : "span.good", null, el("b", null, `${number(read)} of ${number(messages)}`), ` ${title}`),
    ),
  );
  $("#next-unread").hidden = shares.every(({ read, messages }) => read === messages);
}

export async function nextUnread() {
  const place = await ask("next-unread", { place: conversation.place() });
  if (place) conversation.jump(place.line, place);
  else tell("You have read all of it.");
}

function look() {
  const { top, bottom } = pane.getBoundingClientRect();
  const covered = document.hidden || $("dialog[open]") || !pane.clientHeight;
  const inSight = (node) => {
    const body = $(".body:not([hidden])", node);
    const end = body?.getBoundingClientRect().bottom;
    return body && !$(".more", body) && end > top && end <= bottom + 2;
  };
  const now = new Set(covered ? [] : $$(".entry.unread", pane).filter(inSight));
  const read = [...now].filter((node) => before.has(node));
  before = now;
  for (const node of read) node.classList.remove("unread");
  if (read.length) act("read", { places: read.map(({ entry }) => ({ line: entry.line, part: entry.part })) }).catch(() => {});
}

setInterval(look, MOMENT);
$("#next-unread").addEventListener("click", nextUnread);
