import type { Entry } from "../pending/entry.ts";
import type { Withdrawn } from "../pending/replay.ts";
import { grouped } from "../plan/grouped.ts";
import type { Workspace } from "../plan/workspace.ts";
import { inert } from "./inert.ts";
import { escapeInline, inlineCode, paragraphs } from "./markdown.ts";
import type { Site } from "./page.ts";
import { replyText } from "./reply.ts";
import { code, type Line, line, plainText, type Span, series, shorten } from "./text.ts";

/** Where a command went, since the default branch is protected. */
export interface PendingNote {
  /** The pull request, or the page that opens one. */
  link: string;
  /** It counts only once it is merged. */
  waits: boolean;
}

export const pendingSentence = ({ link, waits }: PendingNote): string =>
  waits
    ? `The default branch is protected, and this changes the work or overrides a rule, so it awaits merging in ${link}. Until then the steps and their numbers stay as they are.`
    : `This counts from now. The default branch is protected, so ${link} brings it into the plan file.`;

/** `refusal` is why there is no pull request. */
export function pendingReply(note: PendingNote, refusal: string | undefined, byWorkflow: boolean): string {
  const sentence = pendingSentence(note);
  if (!refusal)
    return byWorkflow
      ? `${sentence} A workflow opened it, so to merge it, first approve its runs.`
      : sentence;
  return paragraphs(
    `${sentence} Follow that link to open the pull request, since stepsync was not allowed to.`,
    `> ${escapeInline(refusal)}`,
    byWorkflow &&
      "To let the workflow do so, allow it under Settings → Actions → General → Workflow permissions.",
  );
}

/** Steps keep their numbers until the merge. A new one has none yet: each of several would be given the same. */
export function numberedAsSeen(lines: Line[], { plans }: Workspace): Line[] {
  const asSeen = (span: Span): Span => {
    if (typeof span === "string" || !("step" in span)) return span;
    const { plan, id, name } = span.step;
    const shown = plans.find((each) => each.name === plan.name)?.byId.get(id);
    return shown ? { step: { ...span.step, number: shown.number } } : `the step "${name}"`;
  };
  return lines.map((each) => (Array.isArray(each) ? each.map(asSeen) : each));
}

export const BRANCH_RULES = "Let stepsync create, force-push and delete the branches stepsync-*/*.";

/** It names no command, so that it need not be rewritten as they come. */
export const HELD_PROGRESS =
  "This pull request holds the starts, saves, assignments and completions that the plan file lacks so far. Closing it withdraws them all, with its other commands, but for completions that came from a merge.";

export const commandPull = (plan: string): { title: string; body: string } => ({
  title: inert(`Apply commands to the plan ${plan}`),
  body: paragraphs(
    `The default branch is protected, so commands for ${inlineCode(plan)} gather here. Progress counts already, and merging only records it. Changes to the work itself count once this is merged.`,
    HELD_PROGRESS,
    "stepsync rewrites this branch to keep it mergeable.",
  ),
});

const describe = ({ commands, actor }: Entry): Line =>
  line`${series(commands.map(({ name, subject }) => code(shorten([name, subject?.id].join(" ").trim(), 100))))}, by ${actor}`;

/** The text that is kept nowhere else: an edit is about to vanish from its issue, and a terminal has no record. */
function lostText({ replaces, thread, commands }: Entry): Line[] {
  const edited = replaces && replaces.field !== "deps" && commands[0]?.options[replaces.field];
  if (typeof edited === "string" && edited) return [{ block: edited }];
  if (thread !== undefined) return [];
  return commands.flatMap(({ options: { step, plan, ...given } }) =>
    Object.entries(given).flatMap(([name, text]) =>
      typeof text === "string" && text ? { block: `${name}: ${text}` } : [],
    ),
  );
}

/** Each reason is given once, above the commands that it withdrew. */
export const withdrawalNotice = (site: Site, withdrawn: Withdrawn[]): string =>
  paragraphs(
    "↩️ **Withdrawn.** This had not reached the default branch, and no longer counts.",
    replyText(
      [...grouped(withdrawn, ({ reason }) => plainText(reason)).values()].flatMap((alike) => [
        ...(alike[0]?.reason ?? []),
        ...alike.flatMap(({ entry }) => [describe(entry), ...lostText(entry)]),
        [],
      ]),
      site,
    ),
  );

export const keptNotice = (branch: string): string =>
  `This branch holds only commands, and has been written afresh. The other commits that were pushed to it are on ${inlineCode(branch)}.`;
