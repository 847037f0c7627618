// Moves a one-time link's secret into the form. It is sent only when a person presses the button.
{
  const form = document.forms[0];
  const [secret, button] = /** @type {HTMLInputElement[]} */ ([...form.elements]);
  secret.value = location.hash.slice(1);
  button.disabled = false;
  // A second press would find the link used, and its answer would replace that of the first.
  form.addEventListener("submit", () => { button.disabled = true; });
  addEventListener("pageshow", () => { button.disabled = false; });
}
