/** The server sends something every 20 seconds, so a longer silence is a dead connection. */
const SILENCE = 45_000;

/** Follows the server's events, and resumes after a lost connection. EventSource would need the token in the URL. */
class Feed {
  #position = "";
  #failures = 0;
  #stopped = false;
  #attempt = new AbortController();
  #endPause = () => {};

  /**
   * @param {string} url
   * @param {string} token
   * @param {(event: string, data?: any) => void} hear gets "action", "ready" and "end" from the server, and "lost"
   */
  constructor(url, token, hear) {
    this.url = url;
    this.token = token;
    this.hear = hear;
    this.#run();
  }

  stop() {
    this.#stopped = true;
    this.retry();
  }

  /** Connects again, at once. */
  retry() {
    this.#failures = 0;
    this.#attempt.abort();
    this.#endPause();
  }

  async #run() {
    while (!this.#stopped) {
      await this.#read().catch(() => {});
      if (this.#stopped) return;
      if (this.#failures > 0) this.hear("lost");
      const pause = Math.min(250 * 2 ** this.#failures++, 15_000) * (0.5 + Math.random() / 2);
      await new Promise((resolve) => {
        this.#endPause = () => resolve(null);
        if (!document.hidden) setTimeout(resolve, pause);
      });
    }
  }

  async #read() {
    const attempt = (this.#attempt = new AbortController());
    let watchdog = setTimeout(() => attempt.abort(), SILENCE);
    try {
      const headers = { Authorization: `Bearer ${this.token}`, "Last-Event-ID": this.#position };
      const reply = await fetch(this.url, { headers, signal: attempt.signal, cache: "no-store" });
      if (reply.status === 401 || reply.status === 403) return this.#take("event: end\ndata: null");
      if (!reply.ok || !reply.body) return;
      const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
      for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
        const events = (rest + chunk.value).split("\n\n");
        rest = events.pop() ?? "";
        events.forEach((event) => this.#take(event));
        // Over HTTP/1.1 all tabs share six connections, so a hidden one gives its own up until it is shown again.
        if (document.hidden && events.every((event) => event === ":")) return;
        clearTimeout(watchdog);
        watchdog = setTimeout(() => attempt.abort(), SILENCE);
      }
    } finally {
      clearTimeout(watchdog);
      attempt.abort();
    }
  }

  /** @param {string} event */
  #take(event) {
    const { event: name, id, data } = Object.fromEntries(event.split("\n").map((line) => line.split(/: (.*)/s)));
    if (!name || this.#stopped) return;
    this.#position = id ?? this.#position;
    if (name === "ready") this.#failures = 0;
    if (name === "end") this.stop();
    this.hear(name, JSON.parse(data));
  }
}
