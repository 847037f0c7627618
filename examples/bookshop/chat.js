const input = /** @type {HTMLInputElement} */ (document.querySelector("input"));
const button = /** @type {HTMLButtonElement} */ (document.querySelector("button"));

/** Adds a line as text, never as markup: the page holds the token that can consent. */
function show(/** @type {string} */ line) {
  document.querySelector("#log")?.append(Object.assign(document.createElement("p"), { textContent: line }));
}

input.form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = input.value;
  input.value = "";
  button.disabled = true;
  show(`You: ${body}`);
  show(`Shop: ${await fetch("/chat", { method: "POST", body }).then((reply) => reply.text(), () => "No answer came.")}`);
  button.disabled = false;
});
