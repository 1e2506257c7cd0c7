// The queue, the index of duplicates and the log.

import {
  badge, button, card, donor, el, facts, get, link, number, paged, post, quiet, refresh, resetButton, row, table, time,
} from "./kit.js";

const FILTERS = {
  Waiting: ["held", "pending"],
  Accepted: ["accepted"],
  Rejected: ["rejected"],
  Superseded: ["superseded"],
};
let chosen = "Waiting";

export async function queueView() {
  const listing = paged(chosen, "submissions", { status: FILTERS[chosen] });
  const [{ submissions, counts, pager }, summary] = await Promise.all([listing, get("summary")]);
  const under = (name) => FILTERS[name].reduce((sum, status) => sum + (counts[status] ?? 0), 0);
  const filters = Object.keys(FILTERS).map((name) => {
    const choose = button(`${name} ${number(under(name))}`, () => {
      chosen = name;
      refresh();
    });
    return Object.assign(choose, { ariaPressed: String(name === chosen) });
  });
  const columns = {
    Submission: (entry) => link(entry.submission_id),
    Status: (entry) => badge(entry.status),
    "Received (UTC)": (entry) => time(entry.submitted_utc),
    Donor: donor,
    Agent: (entry) => (entry.kind === "annotations" ? `${number(entry.records)} annotations` : entry.agent),
    Turns: (entry) => (entry.kind === "annotations" ? "" : number(entry.turns)),
    Scope: (entry) => entry.scope,
    Note: (entry) => entry.reason,
  };
  const unpushed = `Changes that have not reached ${summary.staging_repo} yet: ${summary.awaiting_push}.`;
  return [
    el("h1", {}, "Queue"),
    quiet("A held submission needs your decision. A pending one is promoted by the next intake, if it passes."),
    summary.awaiting_push ? el("p", { className: "warning" }, unpushed) : "",
    summary.no_room ? el("p", { className: "warning" }, `Donors are being told: ${summary.no_room}`) : "",
    row(filters),
    card("", pager, table(submissions, columns, "Nothing here.")),
  ];
}

export async function indexView() {
  const listing = paged("index", "seen-records", { order: "lineage" });
  const [{ records, summary, pager }, { growth_policy: growth }] = await Promise.all([listing, get("summary")]);
  const backfill = button("Backfill", async () => {
    const run = await post("backfill-seen-hashes");
    refresh(`Scanned ${run.scanned}, added ${run.added}, refreshed ${run.refreshed}. ${run.errors.join(" ")}`);
  });
  const lineage = (entry) => entry.conversation_fingerprint || entry.source_session_id;
  const columns = {
    Submission: (entry) => link(entry.submission_id),
    Lineage: (entry) => el("code", {}, lineage(entry)),
    "SHA-256": (entry) => el("code", {}, entry.artifact_hash.slice(0, 12)),
    Turns: (entry) => number(entry.turns),
    Records: (entry) => number(entry.records),
    Action: (entry) => resetButton(entry.submission_id),
  };
  return [
    el("h1", {}, "Index"),
    card(
      "",
      facts({
        Entries: number(summary.records),
        Conversations: number(summary.conversations),
        Turns: number(summary.turns),
        "An update needs": `${growth.min_turns} more turns, or ${Math.round(growth.min_ratio * 100)}% more turns or records`,
      }),
      row(backfill, quiet("Adds what the store and the Hub hold and the index lacks. It also undoes every reset.")),
    ),
    card("What an upload is compared with", pager, table(records, columns, "The index is empty.")),
  ];
}

export async function logView() {
  const { events, pager } = await paged("log", "submission-events");
  const details = ({ ts, event, submission_id, ...rest }) =>
    Object.entries(rest).map(([name, value]) => `${name}: ${value}`).join(" · ");
  const columns = {
    "Time (UTC)": (event) => time(event.ts),
    Event: (event) => event.event.replaceAll("_", " "),
    Submission: (event) => link(event.submission_id ?? ""),
    Details: details,
  };
  return [el("h1", {}, "Log"), card("", pager, table(events, columns, "Nothing has happened yet."))];
}
