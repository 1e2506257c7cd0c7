// Requests that came without a donation's secret.

import { badge, button, card, donor, draft, el, facts, link, paged, post, quiet, refresh, row, table, time } from "./kit.js";

function creditRequest(request, current) {
  const unmasks = request.status === "pending" && request.public_anonymous === false && current?.public_anonymous;
  return [
    facts({
      Name: request.credit_name,
      Email: request.contributor_email,
      Institute: request.contributor_institute,
      "In public": { true: "anonymous", false: "named" }[request.public_anonymous],
      Reason: request.reason,
    }),
    unmasks && el("p", { className: "warning" }, "This would publish the name of an anonymous donor."),
  ];
}

function creditActions({ request_id, submission_id }) {
  const approve = button("Approve", async () => {
    if (!confirm(`Anyone can send such a request. Has the donor of ${submission_id} confirmed it?`)) return;
    await post("metadata-updates/approve", { request_id });
    refresh("Credit changed. The next intake carries it into the release.");
  });
  const decline = button("Decline", async () => {
    await post("metadata-updates/decline", { request_id });
    refresh("Declined.");
  });
  return row(approve, decline);
}

function supportActions({ support_id }) {
  const note = draft(support_id, "input", { placeholder: "Note", ariaLabel: `Note on ${support_id}` });
  const resolve = button("Resolve", async () => {
    await post("support-requests/resolve", { support_id, note: note.value });
    refresh("Resolved. The submission itself is unchanged.");
  });
  return row(note, resolve);
}

export async function ticketsView() {
  const paths = ["metadata-updates", "support-requests"];
  const [credit, support] = await Promise.all(paths.map((path) => paged(path, path, { order: "open" })));
  const list = ({ requests, credits, pager }, describe, actions) => {
    const staged = new Map(Object.entries(credits));
    const open = (request) => request.status === "pending";
    const columns = {
      "Received (UTC)": (request) => time(request.submitted_utc),
      Submission: ({ submission_id: id }) =>
        staged.has(id) ? [link(id), quiet(donor(staged.get(id))), quiet(staged.get(id).contributor_email)] : id,
      Request: (request) => describe(request, staged.get(request.submission_id)),
      Status: (request) => badge(request.status),
      Action: (request) => (open(request) ? actions(request) : request.resolution_note),
    };
    return [pager, table(requests, columns, "None.")];
  };
  const supportRequest = ({ reason, message }) => [
    el("strong", {}, reason?.replaceAll("_", " ")),
    el("div", { className: "prose" }, message),
  ];
  return [
    el("h1", {}, "Tickets"),
    quiet("Nothing proves that a ticket is from the donor. Write to the address on the submission before you act."),
    card("Credit changes", list(credit, creditRequest, creditActions)),
    card("Support", list(support, supportRequest, supportActions)),
  ];
}
