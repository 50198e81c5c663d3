import { PLANS_FOLDER } from "../plan/project-file.ts";
import { codeBlock, escapeInline, inlineCode, quotation, spansToMarkdown } from "./markdown.ts";
import { MAX_BODY } from "./marker.ts";
import { excerpt, type Site } from "./page.ts";
import { type Field, type Line, shorten } from "./text.ts";

const MAX_REPLY = MAX_BODY - 2000;

const MAX_BLOCK = 20_000;

/** A field of several lines, or with markup that could reach into the lines around it, is set apart. */
function fieldText(site: Site, { label, text }: Field): string {
  const isPlain = !/[\n\r*~[<&$\\]|\b_|^(?:[-+>]|#+) /.test(text);
  if (isPlain) return escapeInline(`${label}: ${shorten(text, MAX_BLOCK)}`);
  return `${escapeInline(label)}:\n${quotation(excerpt(site, `${PLANS_FOLDER}/`, text, MAX_BLOCK))}\n`;
}

function lineText(site: Site, line: Line): string {
  if (Array.isArray(line)) return spansToMarkdown(line, site.issueOf);
  return line.field ? fieldText(site, line.field) : codeBlock(shorten(line.block, MAX_BLOCK), line.language);
}

export function replyText(lines: Line[], site: Site): string {
  const rows: string[] = [];
  let room = MAX_REPLY;
  for (const each of lines) {
    const row = lineText(site, each);
    room -= row.length + 1;
    if (room < 0)
      return `${rows.join("\n")}\n\n… and ${lines.length - rows.length} more lines, which the command line shows.`;
    rows.push(row);
  }
  return rows.join("\n");
}

export const commitLink = ({ oid, url }: { oid: string; url: string }): string =>
  `Commit [${inlineCode(oid.slice(0, 7))}](${url}).`;

export const ON_BRANCH = "It is on this pull request's branch, so the issues follow once that is merged.";

export const NEEDS_APPROVAL =
  "A workflow made that commit, so its checks wait until someone approves their runs.";
