import { COLLECTION_STYLE, CORE_SCHEMA, dump, SCALAR_STYLE, visit } from "js-yaml";
import { escapeUnit } from "../spelling.ts";
import { FIELDS } from "../step-fields.ts";
import type { Node } from "./tree.ts";

export interface Manner {
  /** Keep the value on one line. */
  inline: boolean;
  /** Write JSON, so that a file of JSON stays one. */
  json?: boolean;
  /** The value being replaced, whose quoting and list style carry over. */
  like?: Node | undefined;
}

const OPTIONS = { schema: CORE_SCHEMA, lineWidth: -1, noRefs: true, skipInvalid: true };
const SHORT_LISTS = new Set<string>(FIELDS.filter(({ type }) => type.short).map(({ name }) => name));
/** What YAML can hold only as an escape in double quotes. */
const UNPRINTABLE = /(?![\n\t])[\p{Cc}\p{Cs}\u2028\u2029\uFEFF\uFFFE\uFFFF]/gu;

/** Writes a whole new file. */
export const emitDocument = (value: object): string => dump(value, { ...OPTIONS, quoteStyle: "double" });

/** Writes `key: value` as YAML, and returns what follows the colon. Later lines start at `column`. */
export function emitValue(key: string, value: unknown, column: number, manner: Manner): string {
  if (manner.json) return ` ${JSON.stringify(value).replace(UNPRINTABLE, escapeUnit)}`;
  const written = emit(manner.inline ? [value] : { [key]: value }, manner);
  return manner.inline ? ` ${written.slice(1, -1)}` : indent(written.slice(key.length + 1), column);
}

/**
 * Puts new text under the header of `old` block text, at its indentation, if it can stand there.
 * Folding would join the new lines, so several of them turn `>` into `|`.
 */
export function refillBlock(old: string, value: unknown): string | undefined {
  const [, header, margin] = /^([ \t]*[|>][-+]?)(?:[ \t].*)?[\r\n](?: *[\r\n])*( +)/.exec(old) ?? [];
  if (!header || !margin || typeof value !== "string") return undefined;
  if (!/^\S/.test(value) || value.search(UNPRINTABLE) >= 0) return undefined;
  return (value.includes("\n") ? header.replace(">", "|") : header) + indent(`\n${value}`, margin.length);
}

/** Writes an item of a block list whose dashes stand at `column` and whose keys stand at `keyColumn`. */
export function emitItem(value: unknown, column: number, keyColumn: number, inline: boolean): string {
  const written = inline ? emitValue("", value, 0, { inline }).slice(1) : emit(value, { inline });
  return `${" ".repeat(column)}${"-".padEnd(keyColumn - column)}${indent(written, keyColumn)}`;
}

const indent = (text: string, column: number): string =>
  text.replace(/\n(?=[^\n])/g, `\n${" ".repeat(column)}`);

function emit(value: unknown, { inline, like }: Manner): string {
  const sample = like?.kind === "list" ? like.children[0] : like;
  const style = sample?.kind === "scalar" ? sample.style : undefined;
  const keepBlockList = like?.kind === "list" && !like.flow;
  const written = dump(value, {
    ...OPTIONS,
    flowLevel: inline ? 0 : -1,
    quoteStyle: style === SCALAR_STYLE.SINGLE_QUOTED ? "single" : "double",
    transform: (documents) =>
      visit(documents, (node, { isKey }) => {
        if (node.kind === "scalar" && !isKey && !node.value.includes("\n") && isQuoted(style))
          node.style = style;
        if (node.kind !== "mapping" || keepBlockList) return;
        for (const { key, value } of node.items) {
          const short = key.kind === "scalar" && SHORT_LISTS.has(key.value);
          if (short && value.kind === "sequence") value.style = COLLECTION_STYLE.FLOW;
        }
      }),
  });
  return written.slice(0, -1);
}

const isQuoted = (style: number | undefined): style is 2 | 3 =>
  style === SCALAR_STYLE.SINGLE_QUOTED || style === SCALAR_STYLE.DOUBLE_QUOTED;
