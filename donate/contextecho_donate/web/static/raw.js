// One record, exactly as it will be sent.

import { act, ask } from "./api.js";
import { $, onSubmit, write } from "./dom.js";
import { fillPassage } from "./passage.js";

const dialog = $("#raw");
const text = $("#raw-text");
const term = $("#raw-term").elements.term; // a text area, as a field of one line would join the selected lines
let shown;

export async function showRaw(line, query = "", note = "") {
  shown = { line, query };
  await refreshRaw(true);
  write($("#raw-title"), `Record ${line.toLocaleString("en")}`);
  write($("#raw-note"), note || "Every field of this record, as it will be sent.");
  term.value = "";
  dialog.showModal();
  text.focus();
  text.scrollTop = 0;
  $("mark", text)?.scrollIntoView({ block: "center" });
}

export async function refreshRaw(opening = false) {
  if (!opening && !dialog.open) return;
  const read = (start) => ask("raw", { ...shown, start });
  fillPassage(text, await read(), read);
}

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  if (!selection.isCollapsed && text.contains(selection.anchorNode)) term.value = selection.toString();
});

$("#close-raw").addEventListener("click", () => dialog.close());
onSubmit($("#raw-term"), async () => {
  await act("scrub", { text: term.value, lines: [shown.line, shown.line] });
  term.value = "";
});
