// Talking to the wizard's server, which holds all state.

export const token = new URLSearchParams(location.search).get("token");

export class Refused extends Error {}
export class Gone extends Error {}

export async function ask(name, fields = {}) {
  const request = { method: "POST", headers: { Authorization: `Bearer ${token}` }, body: JSON.stringify(fields) };
  const response = await fetch(`/api/${name}`, request).catch(() => null);
  if (!response || response.status === 403) throw new Gone();
  const answer = await response.json();
  if (!response.ok) throw new Refused(`${answer.cause} ${answer.remedy}`);
  return answer;
}

let queue = Promise.resolve();
let listener;

export function onState(listen) {
  listener = listen;
}

/** Actions go one at a time, so that they take effect in the order they were made and no old view wins. */
export async function inTurn(work) {
  const done = queue.then(() => work(async (name, fields) => listener(await ask(name, fields))));
  queue = done.catch(() => {});
  await done; // a refusal that the caller ignores must still reach the page's handler
}

export const act = (name, fields) => inTurn((call) => call(name, fields));

export const wording = await ask("wording");
