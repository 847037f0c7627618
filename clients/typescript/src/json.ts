// TypeScript does not yet describe the access to source text that Node 22 has.
const json = JSON as unknown as {
  rawJSON?(text: string): object;
  parse(text: string, revive: (key: string, value: unknown, context: { source: string }) => unknown): unknown;
};
const raw = json.rawJSON ?? tooOld();

function tooOld(): never {
  throw new Error("Aval's client needs Node 22 or later, to keep numbers exact");
}

/** A number that a JavaScript number would round. JSON.stringify writes its digits. */
export class ExactNumber {
  constructor(readonly text: string) {}

  toString(): string {
    return this.text;
  }

  toJSON(): object {
    return raw(this.text);
  }
}

const significant = (number: string) => number.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");

export function parse(text: string): unknown {
  // Reviving is slow, and needless unless something looks like a long number or an exponent.
  if (!/[\d.]{16}|\d[eE][+-]?\d+(?![\w"])/.test(text)) return JSON.parse(text);
  return json.parse(text, (_, value, { source }) =>
    typeof value === "number" && !holds(value, source) ? new ExactNumber(source) : value,
  );
}

function holds(value: number, source: string): boolean {
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER && significant(String(value)) === significant(source);
}

export function stringify(value: unknown): string {
  return JSON.stringify(value ?? null, (_, part: unknown) => {
    // JSON.stringify would write null, which Aval reads as an argument left out.
    if (typeof part === "number" && !Number.isFinite(part)) throw new TypeError("JSON has no NaN or Infinity");
    return typeof part === "bigint" ? raw(String(part)) : part;
  });
}
