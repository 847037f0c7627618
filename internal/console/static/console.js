// Keeps a page up to date. Every page works without this.
//
// The server only says that something changed. The page then fetches itself, and swaps the parts marked data-live. What
// a person is deciding on is never swapped: she is told that it changed, and must load it again.

/** @param {string} id */
const part = (id) => document.getElementById(id);

/** What the server last sent for each live part. The page itself differs once a fold is opened. */
const drawn = new Map([...document.querySelectorAll("[data-live]")].map((el) => [el.id, el.innerHTML]));

/** @param {Element} region */
function isInUse(region) {
  const typed = [...region.querySelectorAll("textarea")].some((f) => f.value !== f.defaultValue || f === document.activeElement);
  return typed || region.querySelector("input:checked") !== null;
}

/**
 * @param {Element} region
 * @param {Element} fresh
 */
function swap(region, fresh) {
  const focused = region.contains(document.activeElement) ? document.activeElement : null;
  const href = focused?.getAttribute("href");
  if (isInUse(region) || (focused && !href)) return;
  drawn.set(region.id, fresh.innerHTML);
  region.replaceChildren(...[...fresh.childNodes].map((node) => document.importNode(node, true)));
  if (focused) {
    const links = [...region.querySelectorAll("a")];
    (links.find((a) => a.getAttribute("href") === href) ?? links[0])?.focus({ preventScroll: true });
  }
}

/** @param {Document} fresh */
function update(fresh) {
  const review = part("review");
  const freshReview = fresh.getElementById("review");
  const deciding = [review, freshReview].some((el) => el?.hasAttribute("data-deciding"));
  if (review && deciding && review.dataset.seen !== freshReview?.dataset.seen) {
    part("stale")?.removeAttribute("hidden");
    part("approve")?.setAttribute("disabled", "");
  }
  for (const region of document.querySelectorAll("[data-live]")) {
    const twin = fresh.getElementById(region.id);
    if (twin?.hasAttribute("data-live") && twin.innerHTML !== drawn.get(region.id)) swap(region, twin);
  }
}

let sending = false;
let fetching = Promise.resolve();
let queued = false;

/** @param {string} source */
async function refresh(source) {
  queued = false;
  const reply = await fetch(source, { redirect: "error" }).catch(() => null);
  const text = reply?.ok ? await reply.text().catch(() => "") : "";
  if (sending) return; // the change is her own, and its page is on its way
  part("offline")?.toggleAttribute("hidden", text !== "");
  if (text) update(new DOMParser().parseFromString(text, "text/html"));
}

/** @type {EventSource | undefined} */
let stream;

// A hidden tab lets its connection go: a browser allows only six to one host.
function listen() {
  const source = document.body.dataset.source;
  stream?.close();
  if (!source || document.hidden) return;
  stream = new EventSource("/console/live");
  stream.onmessage = () => {
    if (!queued) fetching = fetching.then(() => refresh(source));
    queued = true;
  };
  stream.onerror = () => {
    if (stream?.readyState !== EventSource.CLOSED) return; // it tries again by itself
    fetching = fetching.then(() => refresh(source));
    setTimeout(listen, 10_000);
  };
}

document.addEventListener("visibilitychange", listen);
document.addEventListener("submit", (event) => {
  if (sending) event.preventDefault(); // a double click
  sending = true;
  setTimeout(() => (sending = false), 5000);
});
addEventListener("pageshow", () => {
  sending = false;
  listen();
});
