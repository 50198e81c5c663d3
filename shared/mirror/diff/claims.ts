import { failedTries, isClaimed, isForAgents } from "../../plan/claims.ts";
import { fingerprint } from "../../plan/names.ts";
import type { StepView } from "../../plan/state.ts";
import type { Marker } from "../../render/marker.ts";
import type { Mirror } from "./mirror.ts";
import type { OurIssue } from "./state.ts";

/** It changes with each sign of life. That a pull request has gone is one, since its merge may be yet to close the issue. */
const activityOf = ({ owner, checkpoint, summary, comments }: StepView, pulls: number[] = []): string =>
  fingerprint(JSON.stringify([owner, checkpoint, summary, comments.length, pulls]));

/** What a step's marker records of the agents that have been sent to it. */
export function agentRecords(
  { now }: Mirror,
  step: StepView,
  issue: OurIssue | undefined,
): Pick<Marker, "dispatch" | "claim" | "tries"> {
  const { dispatch, claim, tries: noted = 0 } = issue?.marker ?? {};
  const tries = failedTries(step).length;
  const records = {
    tries: tries || undefined,
    // After a failed try the next agent starts at once. One that could not run at all must wait.
    dispatch: tries === noted && (isForAgents(step) || isClaimed(step)) ? dispatch : undefined,
  };
  if (!isClaimed(step)) return records;
  const activity = activityOf(step, issue?.pulls);
  return { ...records, claim: claim?.activity === activity ? claim : { activity, atMs: now } };
}

/** Whether a step's agent has opened no pull request, and shown no sign of life for too long. */
export function hasLapsed(
  { byStep, now, features, workspace: { settings } }: Mirror,
  step: StepView,
): boolean {
  if (settings.maxAgents === 0 || !features.closingPulls || !isClaimed(step)) return false;
  const issue = byStep.get(step)?.issue;
  const claim = issue?.marker.claim;
  if (!claim || issue.closure || issue.pulls.length > 0) return false;
  return claim.activity === activityOf(step) && now - claim.atMs >= settings.claimMinutes * 60_000;
}
