import { SCALAR_STYLE } from "js-yaml";
import { type Problem, warning } from "./problem.ts";
import { FIELDS } from "./step-fields.ts";
import type { Document, Path } from "./yaml/document.ts";
import type { Node } from "./yaml/tree.ts";
import { entries } from "./yaml/value.ts";

const MAX_WARNINGS = 100;

const FREE_TEXT = new Set([
  ...FIELDS.filter(({ type }) => type.freeText).map(({ name }) => name),
  ...["context", "sessions", "checkpoint", "done", "remaining", "comments", "text"],
]);
const KNOWN = new Set([...FREE_TEXT, ...FIELDS.map(({ name }) => name), "steps"]);

const MAYBE_CUT = /\S[ \t]+#/;
const COMMENT = /([ \t]+)(#[^\r\n]*)/y;
const MARKED_AS_COMMENT = /^#+(todo|fixme|note|xxx|hack)\b/i;
/** `Use the # sign` and `Fix issue # 12` */
const MID_SENTENCE = /\b(the|an?|of|with|and) # \p{Ll}|\b([Ii]ssue|PR|[Bb]ug|[Tt]icket) # \d+\b/u;

/** Whether YAML's comment after a plain `value` reads more like the rest of that value. */
function continues(key: string, value: string, gap: string, comment: string): boolean {
  if (MARKED_AS_COMMENT.test(comment)) return false;
  // People leave a space after the sign of a comment, and often several before it.
  const attached = /^#\d/.test(comment) || (gap === " " && /^#[^\s#]/.test(comment));
  const cutsQuotation = ['"', "'"].some(
    (quote) => value.split(quote).length % 2 === 0 && value.includes(` ${quote}`) && comment.includes(quote),
  );
  if (cutsQuotation) return true;
  if (FREE_TEXT.has(key)) return attached || MID_SENTENCE.test(value + gap + comment);
  return attached && (value === "" || /^#\S*(\.\w+|\/)$/.test(comment));
}

/** Warns of values that ` #` cuts short, as in `name: Fix #12 rounding`. */
export function cutValues({ text, root, place }: Document): Problem[] {
  const problems: Problem[] = [];

  function visit(node: Node, key: string, path: Path): void {
    if (node.kind === "map") {
      for (const { name, value } of entries(node)) if (KNOWN.has(name)) visit(value, name, [...path, name]);
    } else if (node.kind === "list") {
      for (const [index, item] of node.children.entries()) visit(item, key, [...path, index]);
    } else if (node.kind === "scalar" && node.style === SCALAR_STYLE.PLAIN && key !== "steps") {
      COMMENT.lastIndex = node.end;
      const [, gap = "", comment] = COMMENT.exec(text) ?? [];
      if (!comment || problems.length === MAX_WARNINGS || !continues(key, node.value ?? "", gap, comment))
        return;
      const cause = `"${comment.trimEnd()}" is read as a comment, not as part of "${key}".`;
      problems.push(
        warning(
          place(path),
          cause,
          "Put the value in quotes. If it is a comment, write two spaces before the # and one after.",
        ),
      );
    }
  }

  if (root && MAYBE_CUT.test(text)) visit(root, "", []);
  return problems;
}
