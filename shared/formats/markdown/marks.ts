import type { Status } from "../../plan/model.ts";
import { foreignStatus } from "../fields.ts";

export interface Box {
  /** As it stands in the file, with Kiro's `*`. */
  written: string;
  /** What stands in it, without spaces. */
  mark: string;
  optional: boolean;
}

// GFM knows only `[ ]` and `[x]`, so boxes are found in the item's text. `[x](…)` and `[x][…]` are links.
const BOX = /^\[([^[\]\n]{0,12})\](?!\()(\\?\*(?=\s))?/u;
/** spec-kit's tags, and references such as `[1]`. */
const NO_MARK = /^(P|.*\d.*)$/;

export function boxAt(text: string): Box | undefined {
  const [written, inside = "", star] = BOX.exec(text) ?? [];
  const mark = inside.trim();
  if (!written || NO_MARK.test(mark)) return undefined;
  const standsAlone = inside !== "" && /^[xX~]?$/.test(mark);
  return standsAlone || /^\s/.test(text.slice(written.length))
    ? { written, mark, optional: star !== undefined }
    : undefined;
}

/** A word in brackets, as in `[WIP]` or `[docs]`, is a box only in a list that has others. */
export const isSureBox = ({ mark }: Box): boolean => /^[xX]$|^[^\p{L}]{0,2}$/u.test(mark);

/** `undefined` for a mark that is not known. */
export function statusOfMark(mark: string): Status | undefined {
  const plain = mark.normalize("NFKC").replace("\uFE0F", "");
  if (/^[x✓✔✅☑√]$/iu.test(plain)) return "done";
  if (/^[-~/]$/.test(plain)) return "in_progress";
  return /^(\p{L}|$)/u.test(plain) ? foreignStatus(plain) : undefined;
}

/** The row with `mark` in its first box. */
export const withMark = (row: string, mark: string): string => row.replace(/\[[^[\]]*\]/, `[${mark}]`);

/** A file keeps to its own way of marking a status, such as `[X]`. */
export const ownMark = (boxes: Box[], status: Status, usual: string): string =>
  boxes.find(({ mark }) => /^[-~/xX]$/.test(mark) && statusOfMark(mark) === status)?.mark ?? usual;

const DONE_MARK = /✅|✔️?|☑️?|✓|~~|\[x\]|[[(](?:done|completed?)[\])]|\s[-–—:]\s(?:done|completed?)$/giu;
const OTHER_WORD = /(?:⏳\s*)?\b(?:IN PROGRESS|PENDING)$/u;
const DONE_WORD = /(?<!NOT )\b(?:DONE|COMPLETED?)$/;
const STARTED_MARK = /🚧|🔄|\[[-~]\]|[[(]in[ -]progress[\])]/giu;

export const withoutMarks = (name: string): string =>
  name
    .replace(DONE_MARK, "")
    .replace(STARTED_MARK, "")
    .trim()
    .replace(DONE_WORD, "")
    .replace(OTHER_WORD, "")
    .trim();

/** What a heading, or a row without a box, says of itself. */
export function statusOfTitle(text: string): Status | undefined {
  if (text.search(DONE_MARK) >= 0 || DONE_WORD.test(text)) return "done";
  return text.search(STARTED_MARK) >= 0 ? "in_progress" : undefined;
}
