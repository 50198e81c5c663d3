import type { Checkpoint } from "../plan/model.ts";
import { gates } from "../plan/model.ts";
import {
  conditionNote,
  isAbsent,
  isWaived,
  lostOutputs,
  type Output,
  outputExists,
  pathOf,
} from "../plan/outputs.ts";
import type { Link, StepView } from "../plan/state.ts";
import { blockersOf } from "../plan/state.ts";
import { evidenceWords } from "./evidence.ts";
import { evidenceItems } from "./evidence-links.ts";
import { codeBlock, escapeInline, inlineCode, paragraphs, section } from "./markdown.ts";
import { delimitNotes } from "./notes.ts";
import { outsideItem } from "./outside.ts";
import { type Blocks, bullets, excerpt, fileLink, remarks, type Site, shortName, spans } from "./page.ts";
import { CHECKPOINT_PARTS } from "./steps.ts";
import { line, MARKS, series, shorten, stateName } from "./text.ts";

const MAX_TITLE = 256;

/** A title is not Markdown, and GitHub documents neither mentions nor closing keywords in an issue's. */
export const issueTitle = (name: string): string => shorten(name.replace(/\s+/g, " ").trim(), MAX_TITLE);

/**
 * It gives no positions and no other step's state, so that a change elsewhere in the plan leaves
 * it alone. `linked` tells which dependencies GitHub shows by itself; the others get their number here.
 */
export function stepBody(site: Site, step: StepView, linked: (link: Link) => boolean): Blocks {
  const { plan } = step;
  const comments = step.comments
    .slice(-20)
    .map(({ date, author, text }): [string, string] => [[author, date].filter(Boolean).join(", "), text]);
  return [
    stateLine(site, step),
    step.name.length > MAX_TITLE && escapeInline(shorten(step.name, 10_000)),
    // The delimiters of empty notes show where to write some, if the plan's file can take them.
    (step.notes || !plan.file.takes) &&
      excerpt(site, plan.path, step.notes, 30_000, { under: false, frame: delimitNotes }),
    section("Summary", excerpt(site, plan.path, step.summary, 5000)),
    step.status === "done" && section("Evidence", bullets(evidenceItems(site, step))),
    section("Outputs", bullets(step.outputs.map((output) => outputItem(site, step, output)))),
    section(
      "Depends on",
      bullets(
        step.links.map((link) => dependencyItem(site, step, link, linked(link))),
        200,
      ),
    ),
    step.verify.length > 0 &&
      section(
        step.status === "done" && !step.evidence?.ran ? "Not verified by" : "Verified by",
        codeBlock(shorten(step.verify.join("\n"), 1000), "sh"),
      ),
    section("Comments in the plan", remarks(site, plan, comments)),
    `<sub>Step ${inlineCode(step.id)} of ${fileLink(site, plan.path)}. ${commandHint(step)}</sub>`,
  ];
}

/** Waits that neither "Depends on" nor GitHub's blocked-by links show. */
const IMPLIED_WAITS: Record<NonNullable<Link["through"]>, string> = {
  parent: "waits on what its parent waits on",
  child: "waits on its sub-issues",
  phase: "waits on an earlier phase",
  order: "waits on an earlier step",
};

function stateLine({ workspace: { files } }: Site, step: StepView): string {
  const state = stateName(step.state);
  const parts = [`${MARKS[step.state]} **${state.charAt(0).toUpperCase()}${state.slice(1)}**`];
  if (step.state === "done") parts.push(evidenceWords(step));
  const through = step.waitsOn[0]?.through;
  if (step.state === "blocked" && through) parts.push(IMPLIED_WAITS[through]);
  if (step.state === "held") parts.push(escapeInline(shorten(step.hold, 1000)));
  if (step.state === "in_progress" && step.owner) parts.push(escapeInline(shorten(step.owner, 100)));
  if (step.phase) parts.push(escapeInline(shorten(step.phase, 200)));
  if (lostOutputs(files, step).length > 0) parts.push("⚠️ outputs are missing");
  return parts.join(" · ");
}

function outputItem({ workspace: { files } }: Site, step: StepView, output: Output): string {
  const path = inlineCode(shorten(pathOf(output), 200)) + escapeInline(shorten(conditionNote(output), 300));
  const exists = outputExists(files, output);
  if (isWaived(step, output)) return `➖ ${path} is waived`;
  if (isAbsent(output)) return exists ? `⬜ ${path} is still there` : `✅ ${path}`;
  // Being there is not yet being done.
  if (exists) return step.status === "done" ? `✅ ${path}` : `⬜ ${path} exists`;
  return step.status === "done" ? `⚠️ ${path} is missing` : `⬜ ${path} is not there yet`;
}

function dependencyItem({ issueOf, standings }: Site, step: StepView, link: Link, linked: boolean): string {
  if (link.outside) return outsideItem(step, link, standings?.get(link.id));
  const number = link.step && !linked ? issueOf(link.step) : undefined;
  const canceled = gates(link) && link.step?.state === "canceled" && step.status !== "done";
  return [
    link.step && shortName(link.step),
    `(${inlineCode(shorten(link.id, 100))}${gates(link) ? "" : ", related"})`,
    number && `#${number}`,
    canceled && "is canceled, so this step waits until the dependency is removed",
  ]
    .filter(Boolean)
    .join(" ");
}

function commandHint({ state, plan: { file } }: StepView): string {
  if (file.takes === "nothing") return "Change it in that file.";
  if (file.takes && state !== "done") return "Comment `/project complete` when it is done.";
  if (state === "in_progress") return "Comment `/project save` or `/project complete`.";
  if (state === "ready") return "Comment `/project start` or `/project complete`.";
  if (state === "held") return "Comment `/project release` to lift the hold.";
  return state === "blocked"
    ? "Comment `/project help` for the commands."
    : "Comment `/project reopen` to take it up again.";
}

export const checkpointComment = (site: Site, step: StepView, checkpoint: Checkpoint): string =>
  paragraphs(
    "📍 **Checkpoint**",
    ...CHECKPOINT_PARTS.map(
      ([part, label]) =>
        checkpoint[part] && `**${label}**\n\n${excerpt(site, step.plan.path, checkpoint[part], 20_000)}`,
    ),
  );

/** `owner` is a login that GitHub gave, never a plan's text. */
export function freedComment(site: Site, step: StepView, owner: string | undefined): string {
  const blockers = blockersOf(step);
  const why =
    blockers.length > 0
      ? line`All that it waited on is done: ${series(blockers, 10)}.`
      : line`It no longer waits on anything.`;
  return `⬜ **This step is unblocked and ready to start.** ${spans(site, why)}${owner ? ` It is yours, @${owner}.` : ""}`;
}
