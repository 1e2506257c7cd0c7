// One submission: its audit, its transcript, and what a maintainer can do about it.

import {
  badge, button, card, donor, draft, el, facts, get, link, number, post, quiet, refresh, resetButton, row, table, time,
} from "./kit.js";
import { transcriptCard } from "./transcript.js";

const OWN_WORK = "Its donor states that they gave these scores themselves, with no model. Reject it if you doubt that.";

function decisionCard({ submission_id, artifact_hash, kind }) {
  const reason = draft(`reason ${submission_id}`, "textarea", { rows: 2, maxLength: 1000 });
  const decide = async (decision) => {
    const { submission } = await post("decide", { submission_id, artifact_hash, decision, reason: reason.value });
    reason.forget();
    return submission;
  };
  const accept = async () => {
    const { superseded_by: heir } = await decide("accept");
    refresh(heir ? `Accepted, but ${heir} goes further and stays in its place.` : "Accepted. It goes into the release.");
  };
  const reject = async () => {
    await decide("reject");
    refresh("Rejected. The donor can see your reason.");
  };
  const withdraw = async () => {
    if (!confirm(`Delete the files of ${submission_id} for good? Its donor will see that you did, and your reason.`)) return;
    await decide("withdraw");
    history.pushState(null, "", "#queue");
    refresh(`${submission_id} is deleted.`);
  };
  return card(
    "Decision",
    kind === "annotations" && quiet(OWN_WORK),
    el("label", {}, "Reason, which the donor sees", reason),
    row(button("Accept", accept, "primary"), button("Reject", reject), button("Delete", withdraw, "danger")),
  );
}

function auditCard(audit, turnTo) {
  if (!audit.checks) return card("Audit", quiet("Not audited here yet. Intake does that."));
  const checks = table(audit.checks, { Check: (check) => check.name, Findings: (check) => check.findings });
  const columns = {
    Where: ({ line }) => button(`line ${line}`, () => turnTo(line), "link"),
    What: (finding) => finding.kind,
  };
  return card(
    "Audit",
    table(audit.findings, columns, "No findings."),
    audit.total > audit.findings.length && quiet(`These are the first of ${number(audit.total)}.`),
    el("details", {}, el("summary", {}, `All ${audit.checks.length} checks`), checks),
  );
}

function scrubCard({ submission_id }) {
  const field = draft(`terms ${submission_id}`, "textarea", { rows: 2, spellcheck: false });
  const hits = el("div");
  const terms = () => field.value.split("\n");
  const search = async () => {
    const { results } = await post("redaction-search", { submission_id, terms: terms() });
    const spellings = (result) => result.variants.map((variant) => variant.value).join(", ");
    hits.replaceChildren(table(results, { Term: (hit) => hit.term, Count: (hit) => hit.count, "Written as": spellings }));
  };
  const scrub = (redact) => async () => {
    if (!confirm("Rewrite the staged session? This cannot be undone.")) return;
    const { message } = await post("redaction-updates", { submission_id, scrub_terms: terms(), redact });
    field.forget();
    refresh(message);
  };
  return card(
    "Scrub further",
    el("label", {}, "Terms, one a line", field),
    row(button("Search", search), button("Scrub", scrub(false)), button("Redact again", scrub(true))),
    hits,
    quiet("Redact again runs every rule as well as these terms. Terms are not stored."),
  );
}

function lineageCard(entry, related) {
  const columns = {
    Submission: (other) => [link(other.submission_id), quiet(other.same_owner ? "same donor" : "another donor")],
    Status: (other) => badge(other.status),
    Turns: (other) => (other.same_bytes ? "same bytes" : number(other.turns)),
  };
  return card(
    "Lineage",
    table(related, columns, "No other upload of this session."),
    related.some((other) => !other.same_owner) && quiet("Accepting one donor's copy never takes out another donor's."),
    entry.indexed
      ? row(resetButton(entry.submission_id), quiet("Allows a new upload without growth."))
      : quiet("It was reset, and blocks no upload."),
  );
}

const aboutSet = (entry) => ({
  Annotations: number(entry.records),
  Scores: entry.scores,
  "Same as the judge": entry.same_as_judge,
});

const aboutSession = (entry) => ({
  Agent: entry.agent,
  Model: entry.model,
  Tier: entry.privacy_tier,
  Scope: entry.scope,
  Turns: number(entry.turns),
  Compactions: number(entry.compactions),
});

function factsCard(entry) {
  return card(
    "Details",
    facts({
      Donor: donor(entry),
      Email: entry.email,
      Institute: entry.institute,
      Received: [time(entry.submitted_utc), " UTC"],
      ...(entry.kind === "annotations" ? aboutSet : aboutSession)(entry),
      "Has a secret": entry.owned ? "yes" : "no: its donor can only send tickets",
      "In the release": entry.promoted ? "yes" : "no",
      "Probe check": { true: "passed", false: "failed" }[entry.quick_validation.passed],
    }),
  );
}

export async function submissionView(submission_id) {
  const { submission: entry, audit, related } = await get("submission", { submission_id });
  const transcript = await transcriptCard(entry, audit.findings ?? []);
  const side = [decisionCard(entry), auditCard(audit, transcript.turnTo), scrubCard(entry), factsCard(entry)];
  return [
    el("h1", {}, entry.submission_id, " ", badge(entry.status)),
    el("p", { className: "prose" }, entry.reason),
    el("div", { className: "columns" }, transcript.node, el("div", {}, side, lineageCard(entry, related))),
  ];
}
