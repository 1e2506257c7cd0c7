// What the two screens share.

const headers = { Authorization: `Bearer ${new URLSearchParams(location.search).get("token")}` };
const GONE = "The program did not answer, so that was not saved. If you started it again, open the address that it printed.";

export const byId = (id) => document.getElementById(id);
export const whole = (number) => number.toLocaleString("en");

export function el(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export function tell(problem) {
  Object.assign(byId("problem"), { textContent: problem, hidden: !problem });
}

/** The answer, or null once the page says what went wrong. */
export async function call(name, body = {}) {
  const answer = await fetch(`/api/${name}`, { method: "POST", headers, body: JSON.stringify(body) })
    .then((response) => response.json())
    .catch(() => ({ problem: GONE }));
  tell(answer.problem ?? "");
  return answer.problem ? null : answer;
}

export function showOnly(id) {
  const changed = byId(id).hidden;
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== id;
  if (changed) byId(id).querySelector("h1").focus();
}
