// The demo's page. It draws the state of a visit, which the demo's server keeps. The card needs only its token.

/**
 * @typedef {{from: string, text: string, status?: string}} Line
 * @typedef {{seq: number, words: string, tool: string, status: string, why: string, hash: string}} Entry
 * @typedef {{
 *   id: string, user_token: string, scene: string, bookings: {text: string, cancelled: boolean}[],
 *   lines: Line[], trail: Entry[], requests: number, with_staff: string,
 * }} State
 */

const find = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const [card, chat, trail, bookings] = ["aval-card", "#chat", "#trail", "#bookings"].map(find);
const sceneButtons = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-scene]"))];
const lang = document.documentElement.lang;

/** @type {State | undefined} */
let visit;
let scriptedLines = 0;

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

const badge = (/** @type {string} */ status) => make("code", `status ${status}`, status);

/** @param {Line} line @param {number} index */
function drawLine({ from, text, status }, index) {
  if (from !== "call") return make("p", from, text);
  const label = (index < scriptedLines ? chat.dataset.scripted : chat.dataset.call) ?? "";
  return make("p", from, make("span", "", label), " ", make("code", "", text), " ", badge(status ?? ""));
}

/** @param {Entry} entry */
function drawEntry({ seq, words, tool, status, why, hash }) {
  const facts = make("div", "facts", ...(status ? [badge(status)] : []), make("code", "", [tool, why].filter(Boolean).join(" · ")));
  return make("li", "", make("div", "event", make("strong", "", words), make("code", "link", `#${seq} ${hash}`)), facts);
}

/** @param {State} state */
function draw(state) {
  if (state.id !== visit?.id) {
    chat.replaceChildren();
    trail.replaceChildren();
    scriptedLines = state.scene ? state.lines.findIndex((line) => line.from === "assistant") : 0;
    sessionStorage.setItem(`visit-${lang}`, state.id);
    card.setAttribute("token", state.user_token);
    for (const button of sceneButtons) button.setAttribute("aria-pressed", String(button.dataset.scene === state.scene));
  }
  visit = state;
  chat.append(...state.lines.map(drawLine).slice(chat.children.length));
  trail.append(...state.trail.map(drawEntry).slice(trail.children.length));
  const diary = state.bookings.map(({ text, cancelled }) =>
    cancelled ? make("li", "", make("s", "", text), " ", make("strong", "", bookings.dataset.cancelled ?? "")) : make("li", "", text));
  if (diary.map((item) => item.textContent).join("") !== bookings.textContent) bookings.replaceChildren(...diary);
  find("#requests").textContent = String(state.requests);
  find("#reception").hidden = !state.with_staff;
}

/** Resolves to whether it got a state. @param {string} path @param {Record<string, string>} [form] */
async function ask(path, form) {
  const asked = visit?.id, trouble = find("#trouble");
  const request = form && { method: "POST", body: new URLSearchParams({ lang, ...form }) };
  const state = await fetch(`/demo/visits${path}`, request).then((reply) => (reply.ok ? reply.json() : null)).catch(() => null);
  const text = state || !visit ? "" : trouble.dataset.text ?? "";
  if (trouble.textContent !== text) trouble.textContent = text;
  if (state && (!path || asked === visit?.id)) draw(state); // or another scene has begun meanwhile
  return Boolean(state);
}

for (const button of sceneButtons) {
  button.addEventListener("click", async () => {
    await ask("", { scene: button.dataset.scene ?? "" });
    if (matchMedia("(max-width: 44rem)").matches) find("#sees").scrollIntoView();
  });
}
find("#reception button").addEventListener("click", () => ask(`/${visit?.id}/approve`, { action: visit?.with_staff ?? "" }));
document.querySelector("form")?.addEventListener("submit", (event) => {
  event.preventDefault();
  const input = /** @type {HTMLInputElement} */ (find("#say input"));
  ask(`/${visit?.id}/say`, { words: input.value });
  input.value = "";
});
const refresh = () => visit && !document.hidden && ask(`/${visit.id}`);
card.addEventListener("aval-change", async (event) => {
  await refresh();
  const asks = /** @type {CustomEvent} */ (event).detail.status === "awaiting_confirmation";
  if (asks && navigator.userActivation?.hasBeenActive) card.scrollIntoView({ block: "nearest" });
});
setInterval(refresh, 1000);

// Without a model the page opens on its first scene, so that there is something to see at once.
async function open() {
  const earlier = sessionStorage.getItem(`visit-${lang}`);
  if (!(earlier && await ask(`/${earlier}`))) await ask("", { scene: document.querySelector("form") ? "" : "confirm" });
}
open();

export {};
