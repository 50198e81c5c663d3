import { findAgain, nameOfStep } from "../../commands/given.ts";
import { stepsForAgents, withinLimits } from "../../plan/claims.ts";
import { fullId } from "../../plan/state.ts";
import { renderBrief } from "../../render/brief.ts";
import { issueTitle } from "../../render/step-issue.ts";
import { shorten } from "../../render/text.ts";
import { diffIssue } from "./issue.ts";
import type { Mirror } from "./mirror.ts";
import type { Change, OurIssue } from "./state.ts";

/** A dispatch that nobody has claimed is sent again after this long, and then after twice as long each time. */
const FIRST_REPEAT_MS = 15 * 60_000;
const LONGEST_REPEAT_MS = 24 * 3_600_000;
/** A payload must be under 64 KB, and as JSON a character can take six bytes. */
const MAX_BRIEF = 8000;

/**
 * Starts an agent for each step that is free for one. The marker is written after the dispatch, so a
 * run that is cut short may repeat one, which the claim makes harmless, but never loses one.
 */
export function diffDispatches(mirror: Mirror): Change[] {
  const { workspace, byStep, now } = mirror;
  if (workspace.settings.maxAgents === 0) return [];
  const free = stepsForAgents(workspace).flatMap((step) => {
    // Its claim would be refused if a command that awaits merging removes, blocks or starts it.
    if (findAgain(mirror.proposed, nameOfStep(step))?.state !== step.state) return [];
    const node = byStep.get(step);
    const issue = node?.issue;
    return issue && !issue.closure && !looksTaken(issue) ? { step, node, issue } : [];
  });
  const awaited = free.filter(({ issue }) => awaitsClaim(issue, now));
  const due = free.filter(({ issue }) => !awaitsClaim(issue, now));
  // A step whose agent is on its way has its place already.
  const inTurn = [...awaited, ...due].map(({ step }) => step);
  const placed = new Set(withinLimits(workspace, inTurn));

  return due
    .filter(({ step }) => placed.has(step))
    .flatMap(({ step, node, issue }): Change[] => {
      const payload = {
        plan: step.plan.name,
        step: fullId(step),
        name: issueTitle(step.name),
        issue: issue.number,
        brief: shorten(renderBrief(workspace, step.plan, { prefix: "stepsync", step }), MAX_BRIEF),
      };
      const dispatch = { atMs: now, times: (issue.marker.dispatch?.times ?? 0) + 1 };
      return [{ kind: "dispatch", issue, payload }, ...diffIssue(mirror, node, { dispatch })];
    });
}

/** Someone may be at work on a step without being its owner. */
const looksTaken = ({ pulls, assignees }: OurIssue): boolean => pulls.length > 0 || assignees.length > 0;

const awaitsClaim = ({ marker: { dispatch } }: OurIssue, now: number): boolean =>
  dispatch !== undefined &&
  now < dispatch.atMs + Math.min(FIRST_REPEAT_MS * 2 ** (dispatch.times - 1), LONGEST_REPEAT_MS);
