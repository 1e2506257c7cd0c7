// Forms that edit the wizard's own state, so that nothing is ever typed and not applied.

import { act, inTurn } from "./api.js";

const isText = (field) => ["text", "textarea"].includes(field.type);
const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value);

/** `request(name, value, before)` gives the action for one change. `show` takes the fields as the wizard has them. */
export function liveForm(form, request, onWaiting = () => {}) {
  let told = {}; // by the wizard. It tidies text, which must not be done under the hands of someone typing
  const sent = {};
  const waiting = new Map();

  function show(fields) {
    for (const [name, value] of Object.entries(fields)) {
      const field = form.elements[name];
      if (!waiting.has(name) && !(isText(field) && told[name] === value)) {
        if (field instanceof RadioNodeList) for (const radio of field) radio.checked = radio.value === value; // perhaps none
        else field[typeof value === "boolean" ? "checked" : "value"] = value;
        sent[name] = value;
      }
      told[name] = value;
    }
  }

  async function changed({ target }) {
    const { name } = target;
    if (!name) return;
    const done = inTurn((call) => {
      const [before, value] = [sent[name], (sent[name] = valueOf(target))]; // so keystrokes that had to wait go as one
      return value !== before && call(...request(name, value, before));
    });
    waiting.set(name, done);
    onWaiting();
    try {
      await done;
    } catch (refusal) {
      delete told[name];
      act("state");
      throw refusal;
    } finally {
      if (waiting.get(name) === done) waiting.delete(name);
      onWaiting();
    }
  }

  form.addEventListener("input", changed);
  return { show, reset: () => (told = {}), isWaiting: () => waiting.size > 0 };
}
