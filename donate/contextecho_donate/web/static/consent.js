// Step 4: the conditions, credit, and exactly what goes where.

import { act, wording } from "./api.js";
import { $, draw, el, onSubmit, problemNote, write, writeOrHide } from "./dom.js";
import { liveForm } from "./forms.js";

const form = $("#consent-form");
const editor = crypto.randomUUID(); // this page, among any others that are open
const live = liveForm(form, change, showButtons);
let consent;
let leaving = false;

function change(name, value) {
  const isBox = typeof value === "boolean" && name !== "public";
  return isBox ? ["tick-consent", { box: name, on: value, editor }] : ["edit-consent", { [name]: value, editor }];
}

export const enter = live.reset;

export function update({ run }) {
  consent = run.consent;
  const { files, problem, looser, verdict, names_note } = consent;
  live.show(consent.fields);
  if (files.length || problem) {
    draw($("#files"), [files, problem], () => (problem ? problemNote(problem) : files.map((file) => fileNode(file, run.several))));
  }
  $("#files").ariaBusy = consent.working || Boolean(consent.credit_problem);
  draw($("#consent-verdict"), [verdict, names_note], () => [el("b", null, `${verdict}. `), names_note]);
  write($("#consent-scope"), consent.scope);
  writeOrHide($("#consent-earlier"), consent.earlier);
  writeOrHide($("#agent-note"), consent.agent_note);
  $("#all-four").hidden = !consent.returning;
  $("#looser").hidden = !looser.length;
  draw($("#looser ul"), looser, () => looser.map((how) => el("li", null, how)));
  form.elements.relay.readOnly = consent.relay_fixed;
  form.elements.email.ariaInvalid = Boolean(consent.credit_problem);
  write($("#relay-hint"), consent.relay_hint);
  write($("#credit-result"), consent.credit_note);
  write($("#consent-missing"), consent.missing || consent.going);
  showButtons();
}

function showButtons() {
  $("#save").disabled = !consent.can_save || live.isWaiting();
  $("#send-button").disabled = !consent.can_send || live.isWaiting();
}

function fileNode({ name, size, about, text }, several) {
  const row = [el("span.grow", null, el(several ? "span.clip.under" : "span.mono", null, name), el("span.muted.small.under", null, about)), size];
  if (!text) return el("div.file.row", null, row);
  const content = el("pre", { tabindex: 0, role: "region", "aria-label": name }, text);
  return el("details.file", null, el("summary", { "data-key": name }, row), content);
}

/** A second click, before the page has changed, is not a second yes. */
async function agree(action) {
  if (leaving) return;
  leaving = true;
  try {
    await act(action, { digest: consent.digest });
  } finally {
    leaving = false;
    act("state");
  }
}

$("#conditions").append(...wording.conditions.map((paragraph) => el("p", null, paragraph)));
$("#statements").append(
  ...wording.statements.map(({ id, text }) =>
    el("label.choice", null, el("input", { type: "checkbox", name: id, autocomplete: "off" }), el("span", null, text)),
  ),
);
onSubmit(form, () => {}); // Enter in a field must never send
$("#save").addEventListener("click", () => agree("save"));
$("#send-button").addEventListener("click", () => agree("send"));
