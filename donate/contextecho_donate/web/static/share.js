// "Save a copy to share": the audited session as a file for the browser to download.

import { ask, wording } from "./api.js";
import { $, confirm, el, tell } from "./dom.js";

const FORMATS = { html: "A web page", markdown: "Markdown", atif: "ATIF, for Harbor", traces: "A trace for the Hugging Face Hub" };

export async function share(range = "") {
  const choices = Object.entries(FORMATS).map(([value, label], index) =>
    el("label.choice", null, el("input", { type: "radio", name: "format", value, checked: !index }), label),
  );
  const field = el("input", { name: "turns", value: range, placeholder: wording.sentences.turns, autocomplete: "off" });
  const body = el("div", null, el("p", null, wording.sentences.share), choices, el("label.field", null, "Turns", field));
  const chosen = await confirm("Save a copy to share", body, "Save");
  if (!chosen) return;
  const { name, text, note } = await ask("share", { wanted: chosen.format, turns: chosen.turns });
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  tell(`Saved as ${name}, with your downloads. ${note}`.trim());
}

$("#share").addEventListener("click", () => share());
