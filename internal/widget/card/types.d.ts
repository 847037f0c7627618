// What the server sends to the card. card.go and look.go write it.

/** The text of card.css, which the server puts before the scripts. */
declare const STYLE: string;

/** Plain text and the codes of invisible characters, in turn. */
type Spans = string[];

interface Row {
  label: string;
  text: Spans;
  change?: { start: Spans; now: Spans; end: Spans; before: Spans };
}

interface Field {
  name: string;
  label: string;
  send: string;
  max_length: number;
}

interface Button {
  verb: string;
  label: string;
  primary?: boolean;
  body: Record<string, string>;
  field?: Field;
}

interface Card {
  id: string;
  tool: string;
  status: string;
  open: boolean;
  replaces?: string;
  language: string;
  tone: "asking" | "waiting" | "good" | "bad" | "plain" | "noting";
  headline: string;
  notice?: string;
  title?: Row;
  answers: Row[];
  values: Row[];
  warnings: Spans[];
  case?: string;
  letters: Row[];
  message: Spans;
  milliseconds_left?: number;
  buttons: Button[];
}

type Words = Record<
  | "language" | "values" | "details" | "warning" | "before" | "new" | "time_left" | "time_over"
  | "close" | "back" | "offline" | "unsent" | "ended",
  string
>;

/** A card on the page. */
interface Shown {
  card: Card;
  node: HTMLElement;
  /** When its time is over, on the visitor's clock. */
  deadline: number;
  /** When it last changed or moved, by performance.now(). */
  stirred: number;
  /** Where it was last seen. */
  place?: { top: number; width: number };
  busy: boolean;
}
