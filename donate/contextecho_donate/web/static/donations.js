// My donations: outcome, credit, replacement and withdrawal.

import { act, ask, wording } from "./api.js";
import { $, button, confirm, draw, el, facts, hush, tell } from "./dom.js";

export async function enter() {
  const donations = await ask("donations");
  const several = donations.filter(({ open }) => open).length > 1;
  const checkAll = () => el("p", null, button("Check all outcomes", () => request("check-all"), "", { "data-key": "check-all" }));
  const relays = new Map(donations.filter(({ points }) => points).map(({ points }) => [points.relay, points]));
  draw($("#donation-points"), [...relays.values()], () => [...relays.values()].map(pointsCard));
  draw($("#donation-list"), donations, () =>
    donations.length ? [several && checkAll(), ...donations.map(card)] : el("p.card", null, wording.sentences.no_donations),
  );
}

export function pointsCard({ relay, as_of, sentences, reached, needed }) {
  return el(
    "div.card",
    { "data-points": true },
    el("h2", null, "Your points"),
    el("p", null, sentences.join(" ")),
    el("progress", { max: needed, value: reached, "aria-label": `${reached} of the ${needed} points for co-authorship` }),
    el("p.muted", null, `At ${relay}, as of ${as_of}.`),
  );
}

function card(donation) {
  const { id, title, state, sent, session, destination, credit, meaning, reason, history, warning } = donation;
  const action = (label, work, style) => button(label, () => work(donation), style, { "data-key": `${label} ${id}` });
  return el(
    "article.card",
    { "aria-label": id },
    el("div.row", null, el("h2.grow.clip", { title }, title), el("span.badge", null, state)),
    facts({
      Status: meaning,
      Reason: reason,
      Donation: el("span.mono", null, id),
      Session: session,
      Sent: `${sent} to ${destination}`,
      Credit: credit,
      History: el("ul.plain", null, history.map((event) => el("li", null, event))),
    }),
    warning && el("p.note.caution", null, warning),
    donation.open &&
      el(
        "div.row.wrap",
        null,
        action(donation.in_doubt ? "Check whether it arrived" : "Check the outcome", () => request("check-outcome", { submission_id: id })),
        action("Change credit", changeCredit),
        donation.replaceable && action("Replace with a cleaner one", replace),
        action("Withdraw", withdraw, ".danger"),
      ),
  );
}

async function request(name, fields) {
  tell("Asking the relay…");
  const answer = await ask(name, fields).finally(enter);
  tell(answer);
}

async function changeCredit({ id, name, public: named }) {
  const field = (label, value) => el("label.field", null, label, el("input", { name: label.toLowerCase(), value, autocomplete: "off" }));
  const box = el("input", { type: "checkbox", name: "public", checked: named });
  const body = [
    el("p.muted", null, wording.sentences.recredit),
    el("div.columns", null, field("Name", name), field("Email"), field("Institute")),
    el("label.choice", null, box, el("span", null, "Credit me by name in public")),
  ];
  const given = await confirm("Change your credit", body, "Send the change");
  if (given) await request("change-credit", { submission_id: id, identity: given, public: "public" in given });
}

async function replace({ id }) {
  await act("replace", { submission_id: id });
  dispatchEvent(new Event("wizard-return"));
}

async function withdraw({ id }) {
  tell("Asking the relay…");
  const [note, then] = await ask("withdrawal-notes", { submission_id: id });
  hush();
  const body = note.split("\n\n").map((paragraph) => el("p", null, paragraph));
  const box = el("input", { type: "checkbox", name: "one" });
  if (then) body.push(el("label.choice", null, box, el("span", null, wording.sentences.this_copy)), el("p.muted", null, then));
  const sure = await confirm(`Withdraw ${id}?`, body, "Withdraw it", ".danger");
  if (sure) await request("withdraw", { submission_id: id, this_copy: "one" in sure });
}
