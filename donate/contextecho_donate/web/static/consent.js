// Step 4: the conditions, credit, and exactly what goes where.

import { act, wording } from "./api.js";
import { $, $$, debounced, draw, el, onSubmit, problemNote, write } from "./dom.js";

const form = $("#consent-form");
const fields = form.elements;
let state;
let leaving = false;
let unsaved = 0; // keystrokes in the credit fields that the server has not yet answered

export function enter({ session, relay }) {
  form.reset();
  for (const [part, value] of Object.entries(session.credit.identity)) fields[part].value = value;
  fields.public.checked = session.credit.public;
  fields.relay.value = relay;
}

export function update(next = state) {
  state = next;
  const { review, checkout } = state.session;
  const problem = review.status.problem ?? checkout.problem;
  const failed = !review.ready && !review.status.running;
  const settled = review.ready && checkout.files.length > 0 && !unsaved && !checkout.credit_problem;
  if (checkout.files.length || problem || failed) {
    draw($("#files"), [checkout.files, problem, failed], () => {
      if (!failed && !problem) return checkout.files.map(fileNode);
      return problemNote(problem ?? { cause: `${review.verdict}.`, remedy: "Go back to the review." });
    });
  }
  draw($("#consent-verdict"), [review.verdict, review.names_note], () => [el("b", null, `${review.verdict}. `), review.names_note]);
  write($("#consent-scope"), checkout.scope);
  for (const [id, text] of [["#consent-earlier", checkout.earlier], ["#agent-note", checkout.agent_note]]) {
    write($(id), text);
    $(id).hidden = !text;
  }
  $("#looser").hidden = !checkout.looser.length;
  draw($("#looser ul"), checkout.looser, () => {
    fields.looser.checked = false; // a tick stands only for the list that it was given to
    return checkout.looser.map((how) => el("li", null, how));
  });
  $("#files").ariaBusy = !settled;
  fields.relay.readOnly = state.relay_fixed;
  const fixed = state.practice ? "A throwaway relay on this machine." : "Where the first upload went.";
  write($("#relay-hint"), state.relay_fixed ? fixed : wording.sentences.relay_hint);
  const named = fields.public.checked && fields.name.value.trim();
  write($("#credit-result"), named ? wording.sentences.credit_public : wording.sentences.credit_anonymous);

  const unticked = $$("#statements input:not(:checked)").length;
  const addressed = Boolean(fields.relay.value.trim());
  const unconfirmed = checkout.looser.length > 0 && !fields.looser.checked;
  fields.email.ariaInvalid = Boolean(checkout.credit_problem);
  $("#save").disabled = !settled || unticked > 0 || unconfirmed;
  $("#send-button").disabled = $("#save").disabled || !addressed;
  const waiting = !settled && !failed && !problem && "Updating the files…";
  const ticks = (unticked && "Tick all four boxes to go on.") || (unconfirmed && "Confirm the looser choices, below the conditions.");
  const missing = checkout.credit_problem || ticks || waiting || (!addressed && "Sending needs a destination.");
  write($("#consent-missing"), missing || "");
}

function fileNode({ name, size, about, text }) {
  const row = [el("span.grow", null, el(state.several ? "span" : "span.mono", null, name), el("span.muted.small.under", null, about)), size];
  if (!text) return el("div.file.row", null, row);
  const content = el("pre", { tabindex: 0, role: "region", "aria-label": name }, text);
  return el("details.file", null, el("summary", { "data-key": name }, row), content);
}

const saveCredit = debounced(async () => {
  const sent = unsaved;
  const [name, email, institute] = ["name", "email", "institute"].map((part) => fields[part].value);
  await act("credit", { name, email, institute, public: fields.public.checked });
  if (unsaved === sent) unsaved = 0;
  update();
}, 400);

/** A second click, before the page has changed, is not a second yes. */
async function leave(action, given) {
  if (leaving) return;
  leaving = true;
  await act(action, given).finally(() => (leaving = false));
}

function yes() {
  const agreed = $$("#statements input:checked").map((box) => box.value);
  return { agreed: fields.looser.checked ? [...agreed, "looser"] : agreed, sha256: state.session.review.sha256 };
}

$("#conditions").append(...wording.conditions.map((paragraph) => el("p", null, paragraph)));
$("#statements").append(
  ...wording.statements.map(({ id, text }) =>
    el("label.choice", null, el("input", { type: "checkbox", value: id, autocomplete: "off" }), el("span", null, text)),
  ),
);

$("#credit").addEventListener("input", ({ target }) => {
  if (target === fields.public && target.checked) fields.name.value ||= state.session.suggested_name;
  unsaved++;
  saveCredit();
});
form.addEventListener("input", () => update());
onSubmit(form, () => {}); // Enter in a field must never send
$("#save").addEventListener("click", () => leave("save", yes()));
$("#send-button").addEventListener("click", () => leave("send", { ...yes(), relay: fields.relay.value }));
