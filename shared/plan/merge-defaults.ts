import { NO } from "./field-types.ts";
import { parsePriority, parseStatus } from "./step-parts.ts";
import { type Piece, type Split, splitPiece, textOf } from "./yaml/pieces.ts";

/** Whether a map leaves `key` out, or gives it the value that it would have anyway, with no comment. */
export function isAtDefault({ parts }: Split, key: string): boolean {
  const piece = parts.get(key);
  const has = (name: string): boolean => parts.has(`0 ${name}`);
  // With `<<`, a key that is left out has some other map's value.
  if (has("<<")) return false;
  if (!piece) return true;
  const { node } = piece;
  if (!node || node.kind === "alias" || /[#&]/.test(textOf(piece))) return false;
  if (node.kind !== "scalar") return node.children.length === 0;
  if (!node.value) return true;
  if (key === "0 status") return parseStatus(node.value) === "pending";
  if (key === "0 priority") return parsePriority(node.value) === "normal" && !has("parent");
  return /^0 (optional|parallel|hold|locked)$/.test(key) && NO.test(node.value);
}

/** A step's text, less the fields that are at their defaults. */
export function withoutDefaults(step: Piece | undefined): string {
  const split = splitPiece(step);
  if (!split) return textOf(step);
  return [...split.parts].map(([key, piece]) => (isAtDefault(split, key) ? "" : textOf(piece))).join("");
}
