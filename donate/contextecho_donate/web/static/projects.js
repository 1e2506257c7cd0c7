// The question for each project: is this code yours to publish?

import { wording } from "./api.js";
import { $, $$, draw, el, marked, write } from "./dom.js";

const { sentences } = wording;

/** The action for a change to one of its fields, if `name` is one. */
export function projectChange(name, value) {
  const [field, project] = name.split("-");
  if (field === "own_code") return ["answer-own-code", { project, own_code: value === "yes" }];
  return field === "scope" && ["pick-scope", { project, scope: value }];
}

export function showProjects(projects) {
  const first = projects.find(({ answer }) => !answer);
  draw($("#projects"), projects.map(({ id }) => id), () => projects.map((project) => card(project, project === first)));
  $$("#projects .project").forEach((node, index) => {
    const { name, asked, finer, sizes, exchange, outcome } = projects[index];
    write($("legend .muted", node), name);
    $(".question", node).hidden = $("details", node).hidden = !asked;
    for (const size of $$("[data-size]", node)) write(size, sizes[size.dataset.size] ?? "");
    draw($(".exchange", node), exchange, exchangeNode);
    $(".finer", node).hidden = !finer.length;
    for (const input of $$(".finer input", node)) input.parentNode.hidden = !finer.includes(input.value);
    write($(".outcome", node), outcome);
  });
}

function option(style, name, value, label, scope) {
  const size = el("span.size", { "data-size": scope });
  return el(`label${style}`, null, el("input", { type: "radio", name, value }), el("span", null, el("b", null, label), size));
}

function card({ id }, open) {
  const question = el(
    "fieldset.question",
    null,
    el("legend", null, el("h2", null, sentences.own_code), el("span.muted")),
    el("p.muted", null, sentences.why_code),
    el(
      "div.pair.tiers",
      null,
      option(".card.choice", `own_code-${id}`, "no", sentences.talk_only, "prose"),
      option(".card.choice", `own_code-${id}`, "yes", sentences.code_too, "conversation"),
    ),
  );
  const scopes = ["outline", "conversation", "everything"];
  const finer = scopes.map((scope) => option(".choice", `scope-${id}`, scope, sentences[`${scope}_0`], scope));
  return el(
    "div.card.project",
    null,
    question,
    el("fieldset.finer.row", { "aria-label": "How much of the code" }, finer),
    el("p.outcome.small", { role: "status" }),
    el("details", { open }, el("summary", null, sentences.exchange), el("div.exchange")),
  );
}

function exchangeNode(rows) {
  if (!rows?.length) return el("p.muted", null, rows ? sentences.no_exchange : "Redacting…");
  const cell = (who, passage) => el("td", null, el("span.muted", null, `${who}: `), marked(passage));
  const heads = [sentences.talk_only, sentences.code_too].map((text) => el("th", { scope: "col" }, el("span.unseen", null, text)));
  const lines = rows.map(({ who, prose, with_code }) => el("tr", null, cell(who, prose), cell(who, with_code)));
  return el("table", null, el("tr", null, heads), lines);
}
