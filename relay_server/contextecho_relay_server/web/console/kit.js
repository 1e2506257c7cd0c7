// The admin API, and the few parts that every view is built from.
// Strings become text nodes and nothing here parses HTML, so a donor's text stays text.

const TOKEN = "contextecho-admin-token";

export const token = {
  get: () => sessionStorage.getItem(TOKEN),
  set: (value) => sessionStorage.setItem(TOKEN, value),
  forget: () => sessionStorage.removeItem(TOKEN),
};

async function call(method, path, body) {
  const headers = { "X-Admin-Token": String.fromCharCode(...new TextEncoder().encode(token.get() ?? "")) };
  const response = await fetch(`api/admin/${path}`, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("The relay did not answer. Check that it is running.");
  });
  const reply = await response.json().catch(() => ({}));
  if (response.ok) return reply;
  const message = typeof reply.detail === "string" ? reply.detail : `The relay answered ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status });
}

export const get = (path, query = {}) => call("GET", `${path}?${new URLSearchParams(query)}`);
export const post = (path, body = {}) => call("POST", path, body);
export const remove = (path, body = {}) => call("DELETE", path, body);

export function el(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

export function notify(message, isError = false) {
  Object.assign(document.getElementById("notice"), { textContent: message, className: isError ? "error" : "" });
}

/** Draw the current view again, and then say `message`. */
export const refresh = (message) => dispatchEvent(new CustomEvent("refresh", { detail: message }));

export function button(label, action, className = "") {
  const node = el("button", { type: "button", className }, label);
  node.onclick = async () => {
    node.disabled = true;
    try {
      await action();
    } catch (error) {
      notify(error.message, true);
    } finally {
      node.disabled = false;
    }
  };
  return node;
}

export const number = (value) => value.toLocaleString("en");
export const time = (utc) => el("time", { dateTime: utc }, utc.slice(0, 16).replace("T", " "));
export const badge = (status) => el("span", { className: `badge ${status}` }, status);
export const quiet = (text) => el("p", { className: "quiet" }, text);
export const row = (...children) => el("div", { className: "row" }, children);
export const card = (title, ...children) => el("section", { className: "card" }, title && el("h2", {}, title), children);
export const facts = (pairs) =>
  el("dl", {}, Object.entries(pairs).map(([name, value]) => value && [el("dt", {}, name), el("dd", {}, value)]));
export const link = (id) => (id.startsWith("submission-") ? el("a", { href: `#${id}` }, id) : id);
export const donor = ({ credit_name: name, public_anonymous: anonymous }) =>
  !name || name === "anonymous" ? "No name given" : `${name}${anonymous ? " (anonymous in public)" : ""}`;

/** `columns` maps each heading to a function that gives an item's cell. */
export function table(items, columns, whenEmpty) {
  if (!items.length) return quiet(whenEmpty);
  const head = el("tr", {}, Object.keys(columns).map((heading) => el("th", { scope: "col" }, heading)));
  const rows = items.map((item) => el("tr", {}, Object.values(columns).map((cell) => el("td", {}, cell(item)))));
  return el("table", {}, el("thead", {}, head), el("tbody", {}, rows));
}

const PAGE = 50;
const offsets = new Map();

/** One page of a long list, and the controls that turn it. The place is kept under `name` while the console is open. */
export async function paged(name, path, query = {}) {
  const offset = offsets.get(name) ?? 0;
  const reply = await get(path, { ...query, limit: PAGE, offset });
  if (offset && offset >= reply.total) {
    offsets.set(name, Math.max(0, Math.ceil(reply.total / PAGE) - 1) * PAGE);
    return paged(name, path, query);
  }
  const turn = (label, to) => {
    const node = button(label, () => {
      offsets.set(name, to);
      refresh();
    });
    return Object.assign(node, { id: `${name}-${label}`, disabled: to < 0 || to >= reply.total });
  };
  const place = `${number(offset + 1)} to ${number(Math.min(offset + PAGE, reply.total))} of ${number(reply.total)}`;
  const pager = reply.total > PAGE && row(turn("Previous", offset - PAGE), quiet(place), turn("Next", offset + PAGE));
  return { ...reply, pager };
}

const drafts = new Map();

/** A field whose text outlasts the redrawing that every action ends with. */
export function draft(name, tag, properties) {
  const node = el(tag, { ...properties, value: drafts.get(name) ?? "" });
  node.oninput = () => drafts.set(name, node.value);
  return Object.assign(node, { forget: () => drafts.delete(name) });
}

export const forgetDrafts = () => drafts.clear();

export function resetButton(id) {
  return button("Reset", async () => {
    if (!confirm(`Let the session of ${id} be uploaded again? Its files stay.`)) return;
    await remove("seen-hashes/record", { submission_id: id });
    refresh(`${id} no longer blocks an upload.`);
  });
}
