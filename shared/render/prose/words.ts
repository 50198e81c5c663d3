import { COMMAND_LINE } from "../../commands/command-line.ts";
import { BREAK, CLOSING, MENTION } from "../inert.ts";
import { type Edit, insertion, type Range } from "./edits.ts";
import { soundHtml } from "./html.ts";
import { literals, type Outline, within } from "./outline.ts";

/** Markup that GitHub could read more into than our parser does. A break goes after each. */
const DISGUISES = [
  // An entity can spell an `@`, or a letter of a keyword.
  /&(?:#0*(?:1[0-2]\d|[3-9]\d)(?!\d)|#x0*[2-7][\da-f](?![\da-f])|commat)(?:;|(?!;))(?!\u200B)/gi,
  // A comment or a part of a table can vanish from the middle of a keyword.
  /(?<![a-z\d])(?:c|cl|clos?|fi?|fixe|re?|reso?|resolv?)(?=<(?:!--|\/?t[abdfhr]))/gi,
  // What our parser did not take for a link's definition must not be one for GitHub.
  /\](?=:)/g,
];

const COMMANDS = new RegExp(COMMAND_LINE.source, "gim");
const BARE_ADDRESS = /(?<=^|[\s(])https?:\/\/[a-z\d][a-z\d.-]*\/[^\s<]*/gi;

/** Breaks up mentions, closing keywords and commands, outside code and addresses. */
export function breakLiveWords(outline: Outline): Edit[] {
  const { text } = outline;
  const html = soundHtml(outline);
  const isLiteral = within(text, [...literals(outline), ...html.tags, ...html.code]);
  const ranges = (pattern: RegExp): Range[] =>
    [...text.matchAll(pattern)].map(({ 0: found, index }) => ({ at: index, end: index + found.length }));
  const matches = (pattern: RegExp): Range[] => ranges(pattern).filter(({ end }) => !isLiteral(end - 1));

  // A break would spoil an address such as https://www.npmjs.com/package/@scope/name.
  const inAddress = within(text, ranges(BARE_ADDRESS));
  const mentions = matches(MENTION).flatMap(({ at, end }) => {
    if (!inAddress(at)) return insertion(end, BREAK);
    return text[at - 1] === "/" ? [] : { at, end, shown: "%40" };
  });
  const keywords = matches(CLOSING).filter(({ end }) => end < text.length && !inAddress(end));
  return [
    ...mentions,
    ...[...keywords, ...DISGUISES.flatMap(matches)].map(({ end }) => insertion(end, BREAK)),
    ...matches(COMMANDS).map(({ end }) => insertion(end - "project".length, BREAK)),
  ];
}
