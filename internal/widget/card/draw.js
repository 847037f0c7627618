/**
 * Makes an element. Strings become text nodes: nothing here is ever parsed as markup.
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string | false | undefined)[]} children
 */
function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children) if (child) element.append(child);
  return element;
}

const drawSpans = (/** @type {Spans} */ spans) => spans.map((text, i) => (i % 2 ? h("span", { class: "unseen" }, text) : text));
const drawText = (/** @type {Spans} */ spans) => h("bdi", {}, ...drawSpans(spans));

/** @param {Row} row @param {Words} words */
function drawValue({ text, change }, words) {
  if (!change) return [drawText(text)];
  const before = change.before.length ? [words.before, " ", h("s", {}, drawText(change.before))] : [words.new];
  return [
    h("bdi", {}, ...drawSpans(change.start), h("mark", {}, ...drawSpans(change.now)), ...drawSpans(change.end)),
    h("small", {}, ...before),
  ];
}

/** @param {string} kind @param {Row[]} rows @param {Words} words */
function drawRows(kind, rows, words) {
  const drawn = rows.map((row) => h("div", {}, h("dt", {}, row.label), h("dd", {}, ...drawValue(row, words))));
  return rows.length > 0 && h("dl", { class: kind }, ...drawn);
}

/** @param {string} label @param {string} verb @param {() => void} press */
function drawButton(label, verb, press, primary = false) {
  const button = h("button", { type: "button", "data-verb": verb, part: primary ? "button primary" : "button" }, label);
  button.addEventListener("click", press);
  return button;
}

/** @typedef {{answer(button: Button, body: Record<string, string>): void, close?: () => void}} Acts */

/** @param {Card} card @param {Words} words @param {Acts} acts */
function drawButtons(card, words, acts) {
  const area = h("div", { class: "buttons" });

  /** @param {Button} button @param {Field} field */
  const form = (button, field) => {
    const input = h("textarea", { rows: "3", required: "", maxlength: String(field.max_length) });
    const send = () => {
      input.value = input.value.trim();
      if (input.reportValidity()) acts.answer(button, { ...button.body, [field.name]: input.value });
    };
    return [h("label", {}, field.label, input), drawButton(field.send, button.verb, send, true)];
  };

  /** @param {Button} button */
  const draw = (button) => {
    const { field, label, verb, primary } = button;
    if (!field) return [drawButton(label, verb, () => acts.answer(button, button.body), primary)];
    if (primary) return form(button, field);
    return [drawButton(label, `start-${verb}`, () => {
      area.replaceChildren(...form(button, field), drawButton(words.back, "back", () => reset()?.focus()));
      area.querySelector("textarea")?.focus();
    })];
  };

  const reset = () => {
    area.replaceChildren(...card.buttons.flatMap(draw));
    if (acts.close) area.append(drawButton(words.close, "close", acts.close));
    return area.querySelector("button");
  };
  reset();
  return area;
}

/** @param {Card} card @param {Words} words @param {Acts} acts */
function drawCard(card, words, acts) {
  const values = card.values.length > 0 &&
    h("div", { class: "exact" }, h("p", {}, words.values), drawRows("values", card.values, words));
  // All that is consented to is in plain sight. Afterwards the card keeps to its object, and folds the rest away.
  const consenting = card.status === "awaiting_confirmation" || card.notice;
  const answers = drawRows("answers", consenting ? card.answers : card.answers.slice(0, 1), words);
  const folded = card.title &&
    h("details", {}, h("summary", {}, words.details), drawRows("answers", card.answers.slice(1), words));
  if (folded && values && !consenting) folded.append(values);
  const message = h("p", { class: "message" }, drawText(card.message));

  return h("div",
    {
      role: "group", "aria-labelledby": `${card.id} ${card.id}-title`, tabindex: "-1", lang: card.language,
      part: "card", class: card.tone, "data-id": card.id, "data-status": card.status,
    },
    h("div", { class: "head" },
      h("span", { class: "sign", "aria-hidden": "true" }),
      h("strong", { id: card.id }, card.headline),
      Boolean(card.milliseconds_left) && h("span", { role: "timer" })),
    h("div", { class: "body" },
      card.notice && h("p", { class: "notice" }, card.notice),
      card.title && h("h2", { id: `${card.id}-title` }, ...drawValue(card.title, words)),
      answers,
      ...card.warnings.map((text) => h("p", { class: "warning" }, h("strong", {}, words.warning), drawText(text))),
      consenting && values,
      message,
      drawRows("letters", card.letters, words),
      card.case && h("p", { class: "case" }, card.case),
      !consenting && folded,
      h("p", { class: "trouble", role: "alert" }),
      drawButtons(card, words, acts)));
}

/** @param {number} milliseconds */
function clockFace(milliseconds) {
  const seconds = Math.ceil(milliseconds / 1000), minutes = Math.floor(seconds / 60);
  const two = (/** @type {number} */ n) => String(n % 60).padStart(2, "0");
  return minutes < 60 ? `${minutes}:${two(seconds)}` : `${Math.floor(minutes / 60)} h ${two(minutes)}`;
}
