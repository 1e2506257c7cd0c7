// Shows the step that the server is on, and keeps it fresh.

import { act, ask, Gone, inTurn, onState, Refused, wording } from "./api.js";
import * as batch from "./batch.js";
import * as choose from "./choose.js";
import * as consent from "./consent.js";
import { $, $$, hush, tell, write, writeOrHide } from "./dom.js";
import * as donations from "./donations.js";
import * as overview from "./overview.js";
import * as redact from "./redact.js";
import * as report from "./report.js";
import * as review from "./review.js";
import * as scan from "./scan.js";
import * as send from "./send.js";

const STEPS = ["choose", "redact", "review", "consent", "send"];
const PAGES = { choose, redact, review, consent, send, donations, report, scan, history: overview, batch: batch.list, receipts: batch.receipts, ended: {} };
const LISTS = { batch: "review", receipts: "send" }; // the pages that stand for a step with several sessions
const BUSY_POLL = 200;
const IDLE_POLL = 2000;

let state;
let aside = null; // a page outside the steps
let shown = null;
let returning = false;
let timer;

function render(next) {
  if (shown === "ended") return;
  if (state && next.step !== state.step && aside !== "ended") aside = null;
  if (!state && history.state === (next.run ? "report" : "history")) aside = history.state; // a reload
  state = next;
  const name = aside ?? state.page;
  renderHeader();
  report.announce(state, name);
  if (name !== shown) {
    remember(name);
    shown = name;
    hush();
    for (const dialog of $$("dialog")) dialog.close();
    for (const section of $$("main > section")) section.hidden = section.id !== name;
    $("main").scrollTop = 0;
    PAGES[name].enter?.(state);
    PAGES[name].update?.(state);
    $(`#${name} h1`).focus();
    document.title = `${$(`#${name} h1`).textContent} · ContextEcho`;
  } else {
    PAGES[name].update?.(state);
  }
  clearTimeout(timer);
  if (name !== "ended") timer = setTimeout(() => act("state"), state.busy ? BUSY_POLL : IDLE_POLL);
}

/** Each page is an entry in the browser's history, so that its Back button goes a step back. */
function remember(name) {
  if (name !== "ended" && history.state !== name) history[shown && !returning ? "pushState" : "replaceState"](name, "");
}

async function returnTo(name) {
  returning = true;
  try {
    const step = LISTS[name] ?? name;
    if (!STEPS.includes(step)) showAside(name === (state.run ? "history" : "report") ? null : name);
    else if (name === state.page) showAside(null);
    else await act("go", { step: state.run && !state.run.finished ? step : "choose" });
  } finally {
    remember(shown); // it may have been refused
    returning = false;
  }
}

function renderHeader() {
  const current = STEPS.indexOf(state.step);
  const locked = state.run?.finished;
  $$("#steps button").forEach((step, index) => {
    step.disabled = index > current || Boolean(locked && index > 0 && index < current);
    step.classList.toggle("done", index < current);
    if (index === current && !aside) step.setAttribute("aria-current", "step");
    else step.removeAttribute("aria-current");
  });
  $("#practice").hidden = !state.practice;
  for (const node of $$("[data-session]")) write(node, state.run?.about ?? "");
  const { note = "", offer = "" } = state.run?.outdated ?? {};
  $("#outdated").hidden = !note || Boolean(aside);
  write($("#outdated span"), note);
  writeOrHide($("#outdated button"), offer);
}

function showAside(name) {
  aside = name;
  if (state) render(state); // else the first state will show it
}

function end() {
  showAside("ended");
  $("header").inert = true;
}

/** A press moves something else under the pointer, which the second half of a double click must not reach. */
function onlyOnce(event) {
  if (event.detail === 1) hush();
  if (event.detail < 2 || !event.target.closest("button:not(#undo, #next-unread, [data-sort]), aside summary")) return;
  event.stopPropagation();
  event.preventDefault();
}

addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Gone) end();
  else if (event.reason instanceof Refused) tell(event.reason.message, { bad: true });
  else return;
  event.preventDefault();
});

addEventListener("click", ({ target }) => {
  if (!state) return;
  const data = target.closest("button")?.dataset ?? {};
  if (data.go) act("go", { step: data.go });
  if (data.step && data.step !== state.step) act("go", { step: data.step });
  if (data.step === state.step || "return" in data) showAside(null);
  if ("history" in data) showAside("history");
  if ("report" in data) showAside("report");
});

addEventListener("wizard-return", () => showAside(null));
addEventListener("popstate", (event) => state && shown !== "ended" && event.state && returnTo(event.state));
addEventListener("click", onlyOnce, { capture: true });
$("#messages").showPopover();
$("#open-scan").addEventListener("click", () => showAside("scan"));
$("#open-donations").addEventListener("click", () => showAside("donations"));
$("#outdated button").addEventListener("click", () => act("replace-outdated"));
$("#quit").addEventListener("click", () => inTurn(() => ask("quit")).then(end));

for (const node of $$("[data-say]")) node.textContent = wording.sentences[node.dataset.say];
onState(render);
act("state");
