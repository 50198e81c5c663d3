import type { State, StepView } from "../plan/state.ts";

/** Messages are built from spans, so that each host can show them, and escape them, in its own way. */
export type Span = string | { code: string } | { strong: string } | { step: StepView };

/** A person's Markdown under its label. */
export interface Field {
  label: string;
  text: string;
}

/** One line of a message, or a block of text to be shown as it is. GitHub renders a block's `field` in its place. */
export type Line = Span[] | { block: string; language?: string; field?: Field };

export const code = (text: string): Span => ({ code: text });
export const strong = (text: string): Span => ({ strong: text });

type Part = Span | Span[] | StepView | number;

/** A template tag. A step becomes its position and name, with a link where there is one. */
export function line(strings: TemplateStringsArray, ...parts: Part[]): Span[] {
  return strings
    .flatMap((text, index) => [text, ...spansOf(parts[index] ?? "")])
    .filter((span) => span !== "");
}

function spansOf(part: Part): Span[] {
  if (typeof part !== "object") return [String(part)];
  if (Array.isArray(part)) return part;
  return ["state" in part ? { step: part } : part];
}

/** Joins the parts with commas, and counts those past the first `most`. */
export function series(parts: Part[], most = 20): Span[] {
  const shown = parts
    .slice(0, most)
    .flatMap((part, index) => [...(index > 0 ? [", "] : []), ...spansOf(part)]);
  return parts.length > most ? [...shown, ` and ${parts.length - most} more`] : shown;
}

/** A short series, as plain text. */
export const someOf = (items: string[]): string => plainText([series(items, 10)]);

/** The first `most` lines, and one that counts the rest. */
export const firstLines = (lines: Line[], most: number): Line[] =>
  lines.length > most ? [...lines.slice(0, most), [`… and ${lines.length - most} more.`]] : lines;

export const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? "" : "s"}`;

export const stepLabel = (step: StepView): string => `step ${step.number} (${step.name})`;

export function spanText(span: Span): string {
  if (typeof span === "string") return span;
  if ("code" in span) return `\`${span.code}\``;
  return "strong" in span ? span.strong : stepLabel(span.step);
}

export const plainText = (lines: Line[], show: (span: Span) => string = spanText): string =>
  lines.map((each) => (Array.isArray(each) ? each.map(show).join("") : show(each.block))).join("\n");

/** Cuts text to `most` UTF-16 units, never inside a character. */
export function shorten(text: string, most: number): string {
  if (text.length <= most) return text;
  const start = text.slice(0, most - 1).replace(/[\uD800-\uDBFF]$/, "");
  return `${start.trimEnd()}…`;
}

export const MARKS: Record<State, string> = {
  done: "✅",
  in_progress: "🔵",
  deferred: "💤",
  canceled: "🚫",
  held: "⏸️",
  ready: "⬜",
  blocked: "🔴",
};

export const stateName = (state: State): string => state.replace("_", " ");
