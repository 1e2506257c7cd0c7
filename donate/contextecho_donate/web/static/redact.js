// Step 2: what to remove.

import { act, ask, wording } from "./api.js";
import { $, confirm, draw, el, onSubmit, showStatus, write, writeOrHide } from "./dom.js";
import { liveForm } from "./forms.js";
import { projectChange, showProjects } from "./projects.js";

const form = $("#redact-form");
const live = liveForm(form, change);

function change(name, value, before) {
  return projectChange(name, value) || ["edit-form", name === "terms" ? { terms: value, before } : { [name]: value }];
}

export const enter = live.reset;

export function update({ run, name_model: model }) {
  const { fields, status, notice, projects, subagents_offer, has_draft, found, folder_allowed } = run.form;
  showProjects(projects);
  live.show(fields);
  showStatus($("#redact-status"), status, () => act("cancel"));
  $("#redact [data-report]").hidden = run.several;
  $("#redact-fields").disabled = $("#redact-actions").hidden = status.running;
  writeOrHide($("#redact-notice"), notice);
  $("#relatives").hidden = !subagents_offer;
  write($("#relatives span"), subagents_offer);
  $("#discard").hidden = !has_draft;
  write($("#found-lead"), found.length ? "Found on this machine, and removed unless it is an everyday word:" : "");
  draw($("#found"), found, () => found.map(({ what, value }) => el("li", null, el("span.muted", null, what), " ", value)));
  $("#folder-use").hidden = !folder_allowed;
  $("#folder-off").hidden = folder_allowed;
  write($("#learned-from"), run.form.history);
  $("#model-use").hidden = !model.ready;
  $("#model-offer").hidden = !model.offer;
  writeOrHide($("#model-text"), model.text);
  write($("#download-model"), `Download (${model.size})`);
}

onSubmit(form, () => act("go", { step: "review" }));
$("#choose-terms").addEventListener("click", () => $("#terms-file").click());
$("#terms-file").addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  const content = btoa(Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
  target.value = "";
  const terms = await ask("terms-in-file", { name: file.name, content });
  $("#terms").value = [$("#terms").value.trim(), terms].filter(Boolean).join("\n");
  $("#terms").dispatchEvent(new Event("input", { bubbles: true }));
});
$("#download-model").addEventListener("click", () => act("download-model"));
$("#decline-model").addEventListener("click", () => act("decline-model"));
$("#discard").addEventListener("click", async () => {
  if (await confirm("Discard this draft?", el("p", null, wording.sentences.discard), "Discard", ".danger")) act("discard");
});
