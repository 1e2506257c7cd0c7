// The report on all sessions, and the sessions that it suggests.

import { act } from "./api.js";
import { $, button, draw, el, showStatus } from "./dom.js";
import { writtenNode } from "./report.js";

const page = $("#history");

export function enter() {
  act("make-overview");
}

export function update({ overview: { status, written, suggestions, evidence } }) {
  const idle = !status.running && !status.problem && !written;
  showStatus($(".status", page), status, () => act("cancel-overview"));
  draw($(".result", page), [written, idle], () => (idle ? button("Make the report", enter) : written && writtenNode("all", written, evidence)));
  draw($("#suggestions"), suggestions, () => suggestions.length && el("div.card", null, el("h2", null, "Worth a closer look"), suggestions.map(row)));
}

function row({ purpose, name, why }, number) {
  const open = button("Open", () => act("open-suggested", { number }), "", { "aria-label": `Open ${name}` });
  return el("p.row", null, el("span.grow", null, el("b", null, `${purpose}: `), name, el("span.muted", null, ` · ${why}`)), open);
}
