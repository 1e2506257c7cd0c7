// Step 5: progress, then a receipt, the saved files, or a way to try again.

import { act } from "./api.js";
import { $, button, draw, el, facts, showStatus, write } from "./dom.js";
import { pointsCard } from "./donations.js";

export function update({ run: { outcome } }) {
  const { title, status, verdict, ...ending } = outcome;
  const { receipt, doubt, saved_in, submit_command, remarks, note, can } = ending;
  write($("#send h1"), title);
  write($("#send-verdict"), `${verdict}.`);
  showStatus($("#send-status"), status, () => act("cancel"));
  draw($("#outcome"), ending, () => [
    doubt && doubtCard(doubt),
    receipt ? receiptCard(receipt, note) : saved_in ? savedCard(saved_in, submit_command, note) : note && el("p", null, note),
    receipt?.points && pointsCard(receipt.points),
    remarks && el("p.note", { id: "review-note" }, remarks),
    can.length && el("div.row.wrap", null, buttons(ending)),
  ]);
}

function receiptCard({ id, destination, session, credit, meaning }, note) {
  return el(
    "div.card",
    null,
    el("h2", null, "Your receipt"),
    facts({ Donation: el("span.mono", { id: "submission-id" }, id), "Sent to": destination, Session: session, Credit: credit, Status: meaning }),
    el("p.muted", null, note),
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

function savedCard(folder, command, note) {
  const path = el("pre", { id: "saved-in" }, folder);
  return el("div.card", null, el("h2", null, "The files are in"), path, el("p.muted", null, note), command && el("pre", null, command));
}

function buttons({ can, replaceable }) {
  return [
    can.includes("back") && el("button", { type: "button", "data-go": "consent" }, "Back"),
    el("span.grow"),
    can.includes("save") && button("Just save the files", () => act("save-instead")),
    can.includes("retry") && button("Try again", () => act("send-again"), ".primary"),
    can.includes("replace") && button(`Replace ${replaceable}`, () => act("send-again", { in_place: true }), ".primary"),
    can.includes("leave") && el("button", { type: "button", "data-report": true }, "My drift report"),
    can.includes("leave") && el("button.primary", { type: "button", "data-go": "choose" }, "Choose another session"),
  ];
}
