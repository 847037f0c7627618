/** Where Aval is: where this script came from. */
const SERVER = new URL(".", /** @type {HTMLScriptElement | null} */ (document.currentScript)?.src || location.href).href;

/** A click this soon after a card changed or moved was aimed at what was there before, and is ignored. */
const SETTLING = 600;

/** Reports whether a card has kept its place for long enough, whoever may have pushed it. @param {Shown} shown */
function settled(shown) {
  const place = { top: 0, width: shown.node.offsetWidth }; // offsets, since scrolling is the visitor's own doing
  for (let /** @type {Element | null} */ box = shown.node; box instanceof HTMLElement; box = box.offsetParent) {
    place.top += box.offsetTop;
  }
  const resized = shown.place?.width && shown.place.width !== place.width; // and so is that
  if (!resized && shown.place?.top !== place.top) shown.stirred = performance.now();
  shown.place = place;
  return performance.now() - shown.stirred >= SETTLING;
}

const CLOSED_KEY = "aval-closed";

/** Storage can be forbidden. A closed card then comes back after a reload, which does no harm. */
function closedCards(adding = "") {
  try {
    const closed = (localStorage.getItem(CLOSED_KEY) ?? "").split(" ").slice(-100);
    if (adding) localStorage.setItem(CLOSED_KEY, [...closed, adding].join(" "));
    return closed;
  } catch {
    return [];
  }
}

/** <aval-card token="…"> shows the actions of the visitor whose user token it is given. */
class AvalCard extends HTMLElement {
  static observedAttributes = ["token"];

  #root = this.attachShadow({ mode: "open" });
  #list = h("div", { class: "list" });
  #line = h("p", { class: "line", role: "status" });
  #voice = h("p", { class: "voice", "aria-live": "polite" });
  #token = "";
  #ended = false;
  #ticker = 0;
  /** @type {Feed | undefined} */ #feed;
  /** @type {Words | undefined} */ #words;
  /** @type {Card[]} */ #early = []; // those that came before the words
  /** @type {Map<string, Shown>} */ #shown = new Map();

  constructor() {
    super();
    const sheet = new CSSStyleSheet(); // unlike a <style>, it needs nothing of the page's content policy
    sheet.replaceSync(STYLE);
    this.#root.adoptedStyleSheets = [sheet];
    this.#root.append(this.#line, this.#list, this.#voice);
    if (Object.hasOwn(this, "token")) { // the page set it before this script ran
      this.#token = this.token;
      Reflect.deleteProperty(this, "token");
    }
  }

  get token() { return this.#token; }

  set token(token) {
    if (token === this.#token) return;
    this.#token = token;
    if (this.isConnected) this.#start();
  }

  /** @param {string} _name @param {string | null} _old @param {string | null} token */
  attributeChangedCallback(_name, _old, token) { this.token = token ?? ""; }

  connectedCallback() {
    addEventListener("online", this.#wake);
    document.addEventListener("visibilitychange", this.#wake);
    this.#ticker = window.setInterval(() => this.#tick(), 250);
    if (!this.#feed) this.#start();
  }

  disconnectedCallback() {
    removeEventListener("online", this.#wake);
    document.removeEventListener("visibilitychange", this.#wake);
    clearInterval(this.#ticker);
    this.#feed?.stop();
    this.#feed = undefined;
  }

  #wake = () => {
    if (document.hidden) return;
    for (const shown of this.#shown.values()) shown.stirred = performance.now();
    this.#feed?.retry();
  };

  /** Starts from nothing, since a new token may be another person's. */
  #start() {
    this.#feed?.stop();
    this.#shown.clear();
    for (const part of [this.#list, this.#line, this.#voice]) part.replaceChildren();
    [this.#feed, this.#words, this.#early, this.#ended] = [undefined, undefined, [], false];
    if (this.#token) this.#feed = new Feed(`${SERVER}widget/cards`, this.#token, (event, data) => this.#hear(event, data));
  }

  /** @param {string} event @param {any} data */
  #hear(event, data) {
    if (event === "ready") {
      this.#words = data;
      this.#line.lang = data.language;
      this.#line.replaceChildren();
    } else if (event === "action") {
      this.#early.push(data);
    } else {
      this.#ended = event === "end";
      const words = this.#words, matters = words && [...this.#shown.values()].some(({ card }) => card.open);
      const text = matters ? words[this.#ended ? "ended" : "offline"] : "";
      if (this.#line.textContent !== text) this.#line.replaceChildren(text);
      this.#tell(this.#ended ? "aval-expired" : "aval-offline");
    }
    if (this.#words) for (const card of this.#early.splice(0)) this.#show(card, this.#words);
    this.#tick();
  }

  /** @param {string} name @param {object} [detail] */
  #tell(name, detail) { this.dispatchEvent(new CustomEvent(name, { detail, bubbles: true })); }

  /** @param {Card} card @param {Words} words */
  #show(card, words) {
    const { id, tool, status } = card, state = `${id}:${status}:${card.letters.length}`;
    const old = this.#shown.get(id) ?? this.#shown.get(card.replaces ?? "");
    const replaced = [...this.#shown.values()].some((other) => other.card.replaces === id);
    if (replaced || closedCards().includes(state)) return this.#remove(old);
    const close = () => {
      if (!this.#usable(shown, true)) return;
      closedCards(state);
      this.#remove(shown);
      /** @type {HTMLElement | null} */ (this.#list.lastElementChild)?.focus();
    };
    const node = drawCard(card, words, {
      answer: (button, body) => this.#answer(shown, button, body, words),
      close: card.open || this.hasAttribute("lasting") ? undefined : close,
    });
    /** @type {Shown} */
    const shown = { card, node, deadline: Date.now() + (card.milliseconds_left ?? Infinity), stirred: performance.now(), busy: false };
    const focused = old?.node.contains(this.#root.activeElement);
    const [draft, field] = [old?.node, node].map((n) => n?.querySelector("textarea"));
    if (draft && field && !old?.busy) field.value = draft.value;
    this.#list.insertBefore(node, old?.node ?? null);
    this.#remove(old);
    this.#shown.set(id, shown);
    const finished = [...this.#shown.values()].filter((other) => !other.card.open);
    while (finished.length > Number(this.getAttribute("keep") ?? Infinity)) this.#remove(finished.shift());
    this.#tick();
    // The focus goes to the card and never to a button, where a key that is still held down would answer.
    if (focused) node.focus({ preventScroll: true });
    this.#voice.lang = card.language;
    this.#voice.textContent = [[card.headline], card.title?.text, ...card.warnings].map((t) => t?.join("")).filter(Boolean).join(". ");
    this.#tell("aval-change", { id, tool, status });
  }

  /** @param {Shown | undefined} shown */
  #remove(shown) {
    shown?.node.remove();
    this.#shown.delete(shown?.card.id ?? "");
  }

  /** @param {Shown} shown @param {boolean} local whether the button needs nothing of the server */
  #usable(shown, local) {
    return settled(shown) && !shown.busy && (local || (!this.#ended && Date.now() < shown.deadline));
  }

  #tick() {
    for (const shown of this.#shown.values()) {
      // Not the attribute "disabled", which would drop the keyboard's focus.
      for (const button of shown.node.querySelectorAll("button")) {
        button.setAttribute("aria-disabled", String(!this.#usable(shown, button.dataset.verb === "close")));
      }
      const timer = shown.node.querySelector("[role=timer]"), left = shown.deadline - Date.now();
      const text = left > 0 ? this.#words?.time_left.replace("%", clockFace(left)) : this.#words?.time_over;
      if (timer && timer.textContent !== text) timer.textContent = text ?? "";
    }
  }

  /** @param {Shown} shown @param {Button} button @param {Record<string, string>} body @param {Words} words */
  async #answer(shown, button, body, words) {
    if (!this.#usable(shown, false)) return;
    const trouble = shown.node.querySelector(".trouble");
    trouble?.replaceChildren();
    shown.busy = true;
    this.#tick();
    const reply = await fetch(`${SERVER}v1/actions/${shown.card.id}/${button.verb}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${this.#token}`, "Content-Type": "application/json" },
      body: JSON.stringify(body),
    }).catch(() => undefined);
    // The stream brings the next card, in every tab. If it does not, it may have died unnoticed.
    if (reply?.ok) await new Promise((resolve) => setTimeout(resolve, 2000));
    else trouble?.replaceChildren(words.unsent);
    shown.busy = false;
    if (shown.node.isConnected) this.#feed?.retry();
  }
}

if (!customElements.get("aval-card")) customElements.define("aval-card", AvalCard);
