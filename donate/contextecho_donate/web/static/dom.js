// Building the page. Text only ever becomes text nodes; the content security policy refuses any other way.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

/** `el("button.quiet", { onclick }, "Text")`. Children that are empty or false are left out. */
export function el(spec, attributes, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value !== undefined) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

export function button(label, onclick, style = "", attributes = {}) {
  return el(`button${style}`, { type: "button", onclick, ...attributes }, label);
}

export function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function writeOrHide(node, text) {
  write(node, text);
  node.hidden = !text;
}

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

const drawn = new WeakMap();

/** Fill `node` again only if `data` has changed, and keep the keyboard's place by `data-key`. */
export function draw(node, data, render) {
  const signature = JSON.stringify(data);
  if (drawn.get(node) === signature) return;
  drawn.set(node, signature);
  const keyed = () => $$("[data-key]", node);
  const active = node.contains(document.activeElement) && document.activeElement;
  const upToActive = (other) => other === active || other.compareDocumentPosition(active) & Node.DOCUMENT_POSITION_FOLLOWING;
  const index = active ? keyed().findLastIndex(upToActive) : -1;
  const key = keyed()[index]?.dataset.key;
  node.replaceChildren(...[render(data)].flat().filter(Boolean));
  if (index < 0) return;
  const now = keyed();
  const next = now.find((other) => other.dataset.key === key) ?? now[index] ?? now.at(-1);
  if (!next) node.tabIndex = -1;
  (next ?? node).focus({ preventScroll: true });
}

export function marked(passage) {
  return passage.spans.map(({ text, replaced, match, tone }) => {
    const inner = replaced ? el("span.replaced", null, text) : text;
    const node = match ? el("mark", null, inner) : inner;
    return tone ? el(`span.tone-${tone}`, null, node) : node;
  });
}

/** The program's own sentences set a command off with backticks. */
export const withCode = (text) => text.split(/`([^`]+)`/).map((part, n) => (n % 2 ? el("code", null, part) : part)).filter(Boolean);

export function problemNote(problem) {
  return el("p.note.bad", { role: "alert" }, el("b", null, withCode(problem.cause)), " ", withCode(problem.remedy));
}

/** A task's bar, or why it failed. The bar is updated in place, so its Cancel button stays clickable. */
export function showStatus(node, status, cancel) {
  draw(node, [status.running, status.problem], () => {
    if (!status.running) return status.problem && problemNote(status.problem);
    const bar = el("div.grow", null, el("span", { role: "status" }), el("progress", { "aria-label": "Progress" }));
    return el("div.row.working", null, bar, button("Cancel", cancel));
  });
  if (!status.running) return;
  write($("[role=status]", node), status.stage);
  if (status.total) $("progress", node).value = status.done / status.total;
  else $("progress", node).removeAttribute("value");
}

let messageTimer;

export function tell(text, { bad = false } = {}) {
  const box = $("#messages");
  const room = !$("dialog[open]") && $("main > section:not([hidden]) [data-messages]"); // where it covers nothing
  (room || $("main")).append(box);
  box.popover = room ? null : "manual";
  if (!room) box.showPopover(); // shown anew, it lies above an open dialog
  $("#toast").textContent = bad ? "" : text;
  $("#alert").replaceChildren(...(bad ? withCode(text) : []));
  clearTimeout(messageTimer);
  messageTimer = setTimeout(hush, bad ? 15000 : 6000);
}

export function hush() {
  $("#toast").textContent = $("#alert").textContent = "";
}

/** Ask in a dialog. Resolves to the form's fields on a yes, and to null otherwise. */
export function confirm(title, body, yes, style = ".primary") {
  const dialog = $("#question");
  const actions = el("div.row.end", null, button("Cancel", () => dialog.close()), el(`button${style}`, null, yes));
  const form = el("form", null, el("h2", { id: "question-title" }, title), body, actions);
  dialog.replaceChildren(form);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(null);
    onSubmit(form, (fields) => {
      resolve(fields);
      dialog.close();
    });
  });
}

export function onSubmit(form, handle) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    handle(Object.fromEntries(new FormData(form)));
  });
}

export function facts(pairs) {
  const given = Object.entries(pairs).filter(([, value]) => value);
  return el("dl", null, given.flatMap(([name, value]) => [el("dt", null, name), el("dd", null, value)]));
}

export function debounced(work, milliseconds) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, milliseconds);
  };
}
