// Step 5: progress, then a receipt, the saved files, or a way to try again.

import { act, wording } from "./api.js";
import { $, button, draw, el, facts, showStatus, write } from "./dom.js";

export function update({ session, practice }) {
  const { title, status, receipt, saved_in, submit_command, sending, review_note } = session.checkout;
  const saved = !sending && saved_in;
  write($("#send h1"), title);
  write($("#send-verdict"), `${session.review.verdict}.`);
  showStatus($("#send-status"), status, () => act("cancel"));
  draw($("#outcome"), [status.running, receipt, saved], () => {
    if (status.running) return [];
    if (receipt) return [receiptCard(receipt), review_note && el("p.note", { id: "review-note" }, review_note), next()];
    return saved ? [savedCard(saved_in, submit_command, practice), next()] : retry(sending);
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

function savedCard(folder, command, practice) {
  const note = practice ? wording.sentences.practice_saved : "To send them later:";
  const path = el("pre", { id: "saved-in" }, folder);
  return el("div.card", null, el("h2", null, "The files are in"), path, el("p.muted", null, note), !practice && el("pre", null, command));
}

function next() {
  const report = el("button", { type: "button", "data-report": true }, "My drift report");
  return el("div.row.end", null, report, el("button.primary", { type: "button", "data-go": "choose" }, "Choose another session"));
}

function retry(sending) {
  return [
    el("p", null, wording.sentences.kept),
    el(
      "div.row",
      null,
      el("button", { type: "button", "data-go": "consent" }, "Back"),
      el("span.grow"),
      sending && button("Just save the files", () => act("save-instead")),
      button("Try again", () => act("send-again"), ".primary"),
    ),
  ];
}
