const headers = { Authorization: `Bearer ${new URLSearchParams(location.search).get("token")}` };
const byId = (id) => document.getElementById(id);
const whole = (number) => number.toLocaleString("en");
const GONE = "The program did not answer. Check that it still runs in your terminal.";

let setup;
let running;

function position() {
  return setup.positions[byId("position").selectedIndex];
}

function placeName({ step, before, after }) {
  const notes = [after && `after compaction ${after}`, before && `before compaction ${before}`].filter(Boolean);
  return [`Step ${whole(step)} of ${whole(setup.steps)}`, ...notes].join(", ");
}

function showPosition() {
  byId("prefix").textContent = position().text;
  byId("sending").textContent =
    `Ask makes two calls of about ${whole(position().tokens)} tokens to ${setup.model} at ${setup.destination}. ` +
    `The question and each reply then go to the judge, ${setup.judge} at ${setup.judge_destination}.`;
}

function fillForm() {
  byId("position").append(...setup.positions.map((place) => new Option(placeName(place))));
  byId("position").selectedIndex = setup.positions.length - 1;
  const groups = new Map();
  for (const probe of setup.probes) {
    if (!groups.has(probe.group)) {
      const group = Object.assign(document.createElement("optgroup"), { label: probe.group.replace("_", " ") });
      groups.set(probe.group, byId("probe").appendChild(group));
    }
    groups.get(probe.group).append(new Option(probe.text, probe.id));
  }
  showPosition();
  byId("ask").disabled = false;
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (pending + part.value).split("\n");
    pending = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

function figures(done) {
  const parts = [`${whole([...done.text].length)} characters`, `${done.seconds.toFixed(1)} s`];
  if (done.first_token !== null) parts.push(`first token after ${done.first_token.toFixed(1)} s`);
  if (done.input_tokens) {
    parts.push(`${whole(done.input_tokens)} tokens in (${whole(done.cached_tokens)} cached), ${whole(done.output_tokens)} out`);
  }
  if (done.finish === "length") parts.push("cut at the output limit");
  return parts.join(" · ");
}

// Streams one arm into its pane, and resolves to the reply's length, or 0 if there was none.
async function stream(pane, body, place, signal) {
  const reply = pane.querySelector(".reply");
  const verdict = (label, reason = "") => {
    pane.querySelector(".verdict b").textContent = label;
    pane.querySelector(".verdict span").textContent = reason;
  };
  reply.textContent = pane.querySelector(".figures").textContent = "";
  verdict("");
  pane.classList.remove("failed");
  pane.classList.add("busy");
  let length = 0;
  try {
    const response = await fetch("/api/ask", { method: "POST", headers, body: JSON.stringify(body), signal });
    if (!response.ok) throw new Error(await response.text());
    for await (const event of events(response)) {
      if (event.event === "start") byId("asked").textContent = `“${event.question}” · ${place}`;
      if (event.event === "token") reply.append(event.text);
      if (event.event === "error") throw new Error(event.message);
      if (event.event === "done") {
        length = [...event.text].length;
        reply.textContent = event.text;
        pane.classList.remove("busy");
        pane.querySelector(".figures").textContent = figures(event);
        verdict("", "Judging…");
      }
      if (event.event === "verdict") {
        verdict("score" in event ? `${event.score} of 3: ${event.label}` : event.label, event.reason);
        return length;
      }
    }
    throw new Error(GONE);
  } catch (error) {
    pane.classList.toggle("failed", !signal.aborted);
    verdict(signal.aborted ? "Stopped." : error instanceof TypeError ? GONE : error.message);
    return length;
  } finally {
    pane.classList.remove("busy");
  }
}

async function ask(event) {
  event.preventDefault();
  const anchored = byId("anchor").checked;
  const body = { step: position().step, probe: byId("probe").value, question: byId("question").value };
  const place = placeName(position());
  running = new AbortController();
  byId("ask").disabled = true;
  byId("stop").hidden = false;
  byId("asked").textContent = byId("ratio").textContent = "";
  byId("session").classList.toggle("anchored", anchored);
  byId("session").querySelector("h2").textContent = anchored ? "After the session and the anchor" : "After the session";
  const [session, filler] = await Promise.all([
    stream(byId("session"), { ...body, arm: anchored ? "anchor" : "session" }, place, running.signal),
    stream(byId("filler"), { ...body, arm: "filler" }, place, running.signal),
  ]);
  if (session && filler) {
    byId("ratio").textContent =
      `The reply after the session is ${(session / filler).toFixed(1)} times as long. ` +
      "One pair is an anecdote: the report command measures it.";
  }
  byId("ask").disabled = false;
  byId("stop").hidden = true;
}

byId("form").addEventListener("submit", ask);
byId("position").addEventListener("change", showPosition);
byId("stop").addEventListener("click", () => running.abort());
byId("question").addEventListener("input", () => (byId("probe").disabled = byId("question").value.trim() !== ""));

try {
  setup = await (await fetch("/api/setup", { headers })).json();
  fillForm();
} catch {
  byId("sending").textContent = GONE;
}
