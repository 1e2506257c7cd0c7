// Step 2: what to remove.

import { act, ask, wording } from "./api.js";
import { $, $$, confirm, draw, el, onSubmit, showStatus, write } from "./dom.js";

const form = $("#redact-form");
const fields = form.elements;
let ofSeveral = false;
let switching = 0; // changes of the tick for subagents that the server has not answered

export function enter({ session }) {
  fields.tier.value = session.setup.tier;
  fields.scope.value = session.setup.scope;
  fields.terms.value = session.terms_text;
  fields.name_model.checked = session.setup.name_model;
  fields.project_folder.checked = session.setup.project_folder;
  for (const [part, value] of Object.entries(session.setup.identity)) fields[part].value = value;
}

export function update({ session, several }) {
  $("#redact [data-report]").hidden = ofSeveral = several;
  const { name_model: model, review, found, notice } = session;
  const status = model.status.running || (model.status.problem && !review.status.running) ? model.status : review.status;
  showStatus($("#redact-status"), status, () => act("cancel"));
  $("#redact-fields").disabled = $("#redact-actions").hidden = status.running;
  $("#redact-notice").hidden = !notice;
  write($("#redact-notice"), notice);
  for (const node of $$("[data-size]")) write(node, session.scope_sizes[node.dataset.size] ?? "");
  $("#relatives").hidden = !session.relatives.offer;
  write($("#relatives span"), session.relatives.offer);
  if (!switching) $("#relatives input").checked = session.relatives.taken;
  $("#discard").hidden = !session.has_draft;
  write($("#found-lead"), found.length ? "Found on this machine, and removed unless it is an everyday word:" : "");
  draw($("#found"), found, () => found.map(({ what, value }) => el("li", null, el("span.muted", null, what), " ", value)));
  $("#folder-use").hidden = !session.folder_allowed;
  $("#folder-off").hidden = session.folder_allowed;
  $("#model-use").hidden = !model.ready;
  $("#model-text").hidden = model.ready;
  $("#model-offer").hidden = !model.offer;
  write($("#model-text"), model.text);
  write($("#download-model"), `Download (${model.size})`);
}

/** What the form says now. The drift report is redacted the same way. */
export function chosen() {
  return { ...Object.fromEntries(new FormData(form)), name_model: fields.name_model.checked, project_folder: fields.project_folder.checked };
}

onSubmit(form, () => act("redact", chosen()));
form.addEventListener("input", ({ target }) => target.name && act("note-form", chosen()));
$("#relatives input").addEventListener("change", async ({ target }) => {
  switching++;
  try {
    await act("take-along", { wanted: target.checked });
  } finally {
    switching--;
    act("state");
  }
});
$("#choose-terms").addEventListener("click", () => $("#terms-file").click());
$("#terms-file").addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  const bytes = Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte)).join("");
  target.value = "";
  const terms = await ask("terms-in-file", { name: file.name, bytes });
  fields.terms.value = [fields.terms.value.trim(), terms].filter(Boolean).join("\n");
  act("note-form", chosen());
});
$("#download-model").addEventListener("click", () => act("download-model"));
$("#decline-model").addEventListener("click", () => act("decline-model"));
$("#discard").addEventListener("click", async () => {
  const body = el("p", null, wording.sentences[ofSeveral ? "discard_all" : "discard"]);
  if (await confirm("Discard this draft?", body, "Discard", ".danger")) act("discard");
});
