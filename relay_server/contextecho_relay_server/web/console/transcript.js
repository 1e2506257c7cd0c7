// A session or a set of annotations, a page at a time.

import { button, card, el, get, number, quiet, row } from "./kit.js";

const SPEAKERS = { prompt: "User", reply: "Assistant" };

function message({ kind, name, text }) {
  if (kind === "score") return el("p", {}, el("b", {}, name), el("span", { className: "quiet" }, text));
  if (kind in SPEAKERS) {
    const speaker = el("div", { className: "speaker" }, SPEAKERS[kind]);
    return el("div", { className: kind }, speaker, el("div", { className: "prose" }, text));
  }
  const title = [kind.replace("_", " "), name, text.replace(/\s+/g, " ").slice(0, 80)].filter(Boolean).join(" · ");
  return el("details", {}, el("summary", {}, title), el("pre", {}, text));
}

function record({ line, messages, raw }, findings, asStored) {
  const kinds = [...new Set(findings.filter((finding) => finding.line === line).map((finding) => finding.kind))];
  if (!(messages.length || kinds.length || asStored)) return null;
  const stored = kinds.length
    ? el("details", { open: true }, el("summary", {}, "The whole record"), el("pre", {}, raw))
    : asStored && el("pre", {}, raw);
  const warning = kinds.length > 0 && el("div", { className: "speaker warning" }, `Finding: ${kinds.join(", ")}`);
  const body = el("div", {}, warning, !asStored && messages.map(message), stored);
  return el("div", { className: kinds.length ? "record flagged" : "record" }, el("span", { className: "quiet" }, line), body);
}

/** Gives the card, and a function that turns it to a line. */
export async function transcriptCard({ submission_id, records: total, kind }, findings) {
  const page = el("div");
  const asStored = el("input", { type: "checkbox" });
  const node = card(kind === "annotations" ? "Annotations" : "Transcript", el("label", { className: "quiet" }, asStored, " Show every record as stored"), page);
  const earlier = [];

  async function show(line) {
    const { records, next_line: next } = await get("transcript", { submission_id, line });
    const back = button("Earlier", () => turnTo(earlier.pop() ?? 1));
    const on = button("Later", () => {
      earlier.push(line);
      return turnTo(next);
    });
    [back.hidden, on.hidden] = [line === 1, !next];
    const shown = records.map((one) => record(one, findings, asStored.checked)).filter(Boolean);
    const range = quiet(`Lines ${number(line)} to ${number(line + records.length - 1)} of ${number(total)}`);
    page.replaceChildren(range, ...shown, row(back, on));
    asStored.onchange = () => show(line);
  }

  async function turnTo(line) {
    await show(line);
    node.scrollIntoView();
  }

  await show(1).catch((error) => page.append(quiet(error.message)));
  return { node, turnTo };
}
