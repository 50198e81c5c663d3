import { PLANS_FOLDER } from "../plan/project-file.ts";
import { inert } from "./inert.ts";
import { codeBlock, escapeInline, inlineCode, paragraphs, quotation, spansToMarkdown } from "./markdown.ts";
import { MAX_BODY } from "./marker.ts";
import { excerpt, type Site } from "./page.ts";
import { type Field, type Line, plainText, shorten } from "./text.ts";

const TRAILER = "Stepsync-Request";
const MAX_REPLY = MAX_BODY - 2000;

/** The trailer is the proof that a request took effect, whatever became of its reply. */
export function commitMessage(lines: Line[], actor: string, key: string): { headline: string; body: string } {
  // GitHub also takes orders in brackets, such as [skip ci].
  const rows = inert(plainText(lines))
    .replaceAll("[", "[\u200B")
    .replace(/[^\P{Cc}\n]/gu, " ")
    .split("\n")
    .filter((row) => row.trim());
  const told = rows.slice(0, 50).map((row) => `- ${shorten(row.trim(), 500)}`);
  return {
    headline: shorten(rows[0]?.replace(/\.$/, "") ?? "Update the plan", 100),
    body: `${told.join("\n")}\n\nRequested-by: ${inert(actor.replace(/\s+/g, " "))}\n${TRAILER}: ${key}`,
  };
}

/** What a commit says that it did for the request `key`, if it was made for that request. */
export function linesOfCommit(message: string, key: string): Line[] | undefined {
  const rows = message.split(/\r?\n/);
  if (!rows.includes(`${TRAILER}: ${key}`)) return undefined;
  return rows.filter((row) => row.startsWith("- ")).map((row) => [row.slice(2).replaceAll("\u200B", "")]);
}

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

export interface Awaiting {
  /** Markdown that leads to the pull request, or to the page that opens one. */
  link: string;
  /** Why there is no pull request. */
  refusal: string | undefined;
  byWorkflow: boolean;
}

export function awaitingNote({ link, refusal, byWorkflow }: Awaiting): string {
  const start = `The default branch is protected, so this awaits merging in ${link}.`;
  if (refusal) {
    const setting =
      byWorkflow &&
      "To let the workflow do so, allow it under Settings → Actions → General → Workflow permissions.";
    return paragraphs(
      `${start} Follow that link to open the pull request, since stepsync was not allowed to.`,
      `> ${escapeInline(refusal)}`,
      setting,
    );
  }
  const checks =
    "Checks do not start by themselves on a workflow's pull request: approve its runs, or close and reopen it.";
  return byWorkflow ? `${start} ${checks}` : start;
}

export const commandPull = (plan: string): { title: string; body: string } => ({
  title: inert(`Apply commands to the plan ${plan}`),
  body: `The default branch is protected, so commands for ${inlineCode(plan)} gather here, one commit each. The issues follow once this is merged.`,
});
