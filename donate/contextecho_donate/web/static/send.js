// Step 5: progress, then a receipt, the saved files, or a way to try again.

import { act, wording } from "./api.js";
import { $, button, draw, el, facts, showStatus, write } from "./dom.js";

export function update({ session, practice }) {
  const { title, status, receipt, saved_in, submit_command, sending, review_note, doubt, replaceable } = session.checkout;
  const saved = !sending && saved_in;
  write($("#send h1"), title);
  write($("#send-verdict"), `${session.review.verdict}.`);
  showStatus($("#send-status"), status, () => act("cancel"));
  draw($("#outcome"), [status.running, receipt, saved, doubt, replaceable, review_note], () => {
    if (status.running) return [];
    if (receipt) return [receiptCard(receipt), review_note && el("p.note", { id: "review-note" }, review_note), next()];
    const rest = saved ? [savedCard(saved_in, submit_command, practice), next()] : retry(sending, replaceable);
    return [doubt && doubtCard(doubt), ...rest];
  });
}

function receiptCard(receipt) {
  const { id, destination, session, credit, meaning } = receipt;
  return el(
    "div.card",
    null,
    el("h2", null, "Your receipt"),
    facts({ Donation: el("span.mono", { id: "submission-id" }, id), "Sent to": destination, Session: session, Credit: credit, Status: meaning }),
    el("p.muted", null, wording.sentences.after_sending),
  );
}

function doubtCard({ id, destination, sent, meaning }) {
  return el(
    "div.card",
    { id: "doubt" },
    el("h2", null, "An upload got no reply"),
    facts({ Upload: el("span.mono", null, id), Sent: `${sent} to ${destination}`, Status: meaning }),
    button("Check or withdraw it", () => $("#open-donations").click()),
  );
}

function savedCard(folder, command, practice) {
  const note = practice ? wording.sentences.practice_saved : "To send them later:";
  const path = el("pre", { id: "saved-in" }, folder);
  return el("div.card", null, el("h2", null, "The files are in"), path, el("p.muted", null, note), !practice && el("pre", null, command));
}

function next() {
  const report = el("button", { type: "button", "data-report": true }, "My drift report");
  return el("div.row.end", null, report, el("button.primary", { type: "button", "data-go": "choose" }, "Choose another session"));
}

function retry(sending, replaceable) {
  return [
    !replaceable && el("p", null, wording.sentences.kept),
    el(
      "div.row",
      null,
      el("button", { type: "button", "data-go": "consent" }, "Back"),
      el("span.grow"),
      sending && button("Just save the files", () => act("save-instead")),
      replaceable
        ? button(`Replace ${replaceable}`, () => act("send-in-place"), ".primary")
        : button("Try again", () => act("send-again"), ".primary"),
    ),
  ];
}
