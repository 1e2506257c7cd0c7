// The set as it would leave, the consent, and the receipt.

import { byId, call, el, showOnly, tell, whole } from "./page.js";

const fields = () => [...byId("details").elements];
const valueOf = (input) => (input.type === "checkbox" ? input.checked : input.value);
const filled = () => Object.fromEntries(fields().map((input) => [input.name, valueOf(input)]));
const boxes = () => [...byId("statements").querySelectorAll("input")];

let shown = null; // what the server last made of the form, while that still holds
let lastDigest;
let asked = 0;
let timer;
let sending = false;

function allowSending() {
  byId("send").disabled = sending || !shown?.passed || boxes().some((box) => !box.checked);
}

function outdated() {
  clearTimeout(timer);
  shown = null;
  byId("audit").textContent = "Redacting and auditing the replies…";
  allowSending();
  return ++asked;
}

function rowOf({ id, question, reply, score, finding }) {
  const leaveOut = async (event) => {
    if (event.detail > 1 || !shown) return;
    outdated();
    if (await call("mark", { id, mark: "skipped" })) byId("rows").focus({ preventScroll: true });
    await refresh();
  };
  return el(
    "li",
    {},
    el("span", { className: "soft" }, el("b", {}, `Your score: ${score}`), " · ", el("bdi", {}, question)),
    el("button", { type: "button", onclick: leaveOut }, "Leave out"),
    finding && el("span", { className: "finding" }, `The audit found: ${finding}`),
    el("span", { className: "text", dir: "auto" }, reply),
  );
}

function destination({ relay, credit, earlier }) {
  const as = credit ? `You are credited as ${credit}.` : "You stay anonymous in public.";
  if (!relay) return `The set is only saved on this machine. ${as}`;
  const known = earlier && `${earlier.id} (${earlier.state.toLowerCase()} when last checked)`;
  const before = earlier && (earlier.same ? `You have sent these as ${known}.` : `It takes the place of ${known}.`);
  return [`It goes to ${relay}.`, as, before].filter(Boolean).join(" ");
}

async function refresh() {
  const mine = outdated();
  const answer = await call("review", filled());
  if (mine !== asked) return;
  byId("shown").hidden = !answer;
  byId("audit").textContent = "";
  if (!answer) return;
  shown = answer;
  if (answer.digest !== lastDigest) for (const box of boxes()) box.checked = false;
  lastDigest = answer.digest;
  byId("audit").textContent = answer.passed
    ? `These ${whole(answer.rows.length)} replies would leave, as shown here. They passed the audit.`
    : "The audit found something private. Leave that reply out, or add the text to what is removed.";
  byId("rows").replaceChildren(...answer.rows.map(rowOf));
  byId("rows").querySelector(".finding")?.scrollIntoView({ block: "nearest" });
  const files = Object.entries(answer.files).flatMap(([name, text]) => [el("b", {}, name), el("pre", { tabIndex: 0 }, text)]);
  byId("files").replaceChildren(...files);
  byId("destination").textContent = destination(answer);
  byId("send").textContent = answer.relay ? `Send ${whole(answer.rows.length)} annotations` : "Save the set";
  allowSending();
}

function showOutcome({ receipt, notes, saved }) {
  const command = (words, line) => el("p", {}, words, el("br"), el("code", {}, line));
  byId("sent").querySelector("h1").textContent = saved ? "The set is saved, and nothing was sent" : "Thank you. The set has arrived";
  const parts = saved
    ? [command("To send it:", saved)]
    : [
        el("h2", {}, `${receipt.id}: ${receipt.state}`),
        ...[receipt.meaning, receipt.reason, ...notes, receipt.points].filter(Boolean).map((text) => el("p", {}, text)),
        el("p", { className: "soft" }, `Sent to ${receipt.destination}. Credit: ${receipt.credit}. A copy is in ${receipt.folder}.`),
        command("To see what became of it:", "contextecho-donate status"),
        command("To take it back:", `contextecho-donate withdraw ${receipt.id}`),
      ];
  byId("receipt").replaceChildren(...parts);
  showOnly("sent");
}

async function send() {
  const [label, ticked] = [byId("send").textContent, boxes().filter((box) => box.checked).map((box) => box.value)];
  sending = true;
  allowSending();
  byId("send").textContent = "Working…";
  const answer = await call("send", { ...filled(), digest: shown.digest, ticked });
  [sending, byId("send").textContent] = [false, label];
  allowSending();
  if (answer) return showOutcome(answer);
  const problem = byId("problem").textContent; // the set may have changed in another tab
  await refresh();
  if (shown) tell(problem);
}

export function setUpReview({ form, conditions, statements }) {
  for (const input of fields()) input[input.type === "checkbox" ? "checked" : "value"] = form[input.name] ?? "";
  byId("conditions").append(...conditions.map((text) => el("p", {}, text)));
  for (const { id, text } of statements) {
    const box = el("input", { type: "checkbox", value: id, autocomplete: "off", onchange: allowSending });
    byId("statements").append(el("label", { className: "tick" }, box, text));
  }
  byId("details").oninput = () => {
    outdated();
    timer = setTimeout(refresh, 700);
  };
  byId("details").onsubmit = (event) => event.preventDefault();
  byId("to-conditions").onclick = () => byId("shown").querySelector("h2").focus();
  byId("send").onclick = send;
}

export function openReview() {
  showOnly("review");
  return refresh();
}
