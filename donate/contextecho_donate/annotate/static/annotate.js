// Scoring, by key or by button.

import { byId, call, el, showOnly, whole } from "./page.js";
import { openReview, setUpReview } from "./review.js";

const setup = await call("setup");
const REVIEW = "#send";
let view;
let waiting = false;

function draw() {
  const { item, total, scored, skipped } = view;
  history.replaceState(null, "", `#${item?.id ?? ""}`);
  Object.assign(byId("bar"), { max: total, value: scored });
  byId("tally").textContent = `${whole(scored)} of ${whole(total)} scored${skipped ? `, ${whole(skipped)} skipped` : ""}`;
  [byId("item").hidden, byId("end").hidden] = [!item, Boolean(item)];
  if (item) {
    const state = { skipped: " · skipped", null: "" }[item.mark] ?? ` · you gave it ${item.mark}`;
    byId("place").textContent = `Reply ${whole(item.number)}${state}`;
    byId("probe").textContent = item.question;
    Object.assign(byId("reply"), { textContent: item.reply, scrollTop: 0 });
    for (const button of byId("scale").children) button.ariaPressed = String(Number(button.value) === item.mark);
  }
  byId("end-text").textContent =
    scored < setup.fewest
      ? `It takes ${setup.fewest} scores to make a set that can be sent.`
      : "You can send your scores to the collection, or keep them to check the judge with panel --cells.";
  byId("to-skipped").hidden = !skipped;
  byId("previous").disabled = !view.previous;
  byId("next").disabled = byId("skip").disabled = !item;
  byId("undo").disabled = !view.can_undo;
  byId("to-review").disabled = scored < setup.fewest;
  byId("to-review").title = scored < setup.fewest ? `Score at least ${setup.fewest} replies first` : "";
  showOnly("scoring");
}

/** One at a time: a key that comes before the next reply is shown must not score it. */
async function act(name, body) {
  if (waiting) return;
  waiting = true;
  const answer = await call(name, body);
  waiting = false;
  if (answer && location.hash !== REVIEW) {
    view = answer;
    draw();
  }
}

const mark = (given) => view.item && act("mark", { id: view.item.id, mark: given });
const turnTo = (id) => act("reply", { id: id ?? "" });
const BUTTONS = {
  previous: () => turnTo(view.previous),
  next: () => turnTo(view.next),
  skip: () => mark("skipped"),
  "to-skipped": () => turnTo(view.first_skipped),
  undo: () => act("undo"),
  "to-review": () => (location.hash = REVIEW),
};

function onKey(event) {
  if (byId("scoring").hidden || event.altKey || event.metaKey) return;
  const key = event.key.toLowerCase();
  const digit = /^[0-3]$/.exec(key) ?? /(?<=^Digit)[0-3]$/.exec(event.code); // some layouts need Shift for a digit
  const named = { arrowleft: "previous", arrowright: "next", s: view.item ? "skip" : "to-skipped", u: "undo", r: "to-review" };
  const button = byId(event.ctrlKey ? { z: "undo" }[key] : named[key]) ?? (!event.ctrlKey && digit && byId(`score-${digit[0]}`));
  if (key === "?") byId("examples").open = !byId("examples").open;
  if (!button) return;
  event.preventDefault();
  if (!button.hidden && (!event.repeat || key.startsWith("arrow"))) button.click();
}

function fillScale() {
  for (const { score, name, meaning } of setup.scale) {
    const parts = [el("kbd", {}, `${score}`), el("b", {}, name), el("span", { className: "soft" }, meaning)];
    const properties = { id: `score-${score}`, type: "button", value: score, ariaKeyShortcuts: score };
    byId("scale").append(el("button", properties, ...parts));
    BUTTONS[properties.id] = () => mark(score);
  }
  const levels = setup.scale.flatMap(({ score, name, meaning, examples }) => [
    el("p", {}, el("b", {}, `${score}, ${name}. `), meaning),
    el("ul", {}, ...examples.map((example) => el("li", {}, example))),
  ]);
  byId("rubric").append(el("p", {}, setup.task), ...levels, el("p", {}, setup.rule));
}

const route = () => (location.hash === REVIEW ? openReview() : turnTo(location.hash.slice(1)));

if (setup) {
  fillScale();
  setUpReview(setup);
  // The second click of a double click would score a reply that has not been read.
  for (const [id, action] of Object.entries(BUTTONS)) byId(id).onclick = (event) => event.detail < 2 && action();
  addEventListener("keydown", onKey);
  addEventListener("hashchange", route);
  // Another tab may have gone on meanwhile.
  document.addEventListener("visibilitychange", () => document.hidden || byId("scoring").hidden || turnTo(view.item?.id));
  route();
}
