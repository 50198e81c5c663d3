import type { GitHub } from "../../github/client.ts";
import { readStateChange } from "../../github/issues.ts";
import { readThread } from "../../github/threads.ts";
import { dependenciesFirst, isClosed } from "../../plan/state.ts";
import { type Mirror, stepAt } from "../diff/mirror.ts";
import type { OurIssue } from "../diff/state.ts";
import type { Request } from "./request.ts";

/** Steps' issues that are open or closed against both what we last wrote and what the plan says. */
export const changedByHand = ({ steps }: Mirror): OurIssue[] =>
  steps.flatMap(({ step, issue }) => {
    const [{ marker }, closed] = [issue, issue.closure !== undefined];
    return !marker.retired && closed !== !!marker.closed && closed !== isClosed(step) ? issue : [];
  });

/** A merge closes its issues in no useful order, so those requests change places to put dependencies first. */
export function mergesInOrder(mirror: Mirror, requests: Request[]): Request[] {
  const byStep = new Map(
    requests.flatMap((request) => {
      const node = request.closing?.byMerge && stepAt(mirror, request.closing.issue);
      return node ? [[node.step, request]] : [];
    }),
  );
  const ordered = dependenciesFirst([...byStep.keys()]).flatMap((step) => byStep.get(step) ?? []);
  return requests.map((request) => (request.closing?.byMerge && ordered.shift()) || request);
}

const COMMANDS = { open: "reopen", completed: "complete", not_planned: "cancel", duplicate: "cancel" };

/** The command that closing or reopening a step's issue stands for. */
export async function closingRequest(github: GitHub, issue: OurIssue): Promise<Request[]> {
  const [event, thread] = await Promise.all([
    readStateChange(github, issue),
    readThread(github, issue.number, github.now()),
  ]);
  if (!event || !thread) return [];
  const { id: key, at, actor: author, byMerge } = event;
  const commands = [{ text: COMMANDS[issue.closure ?? "open"], below: [] }];
  return [{ key, at, author, thread, commands, closing: { issue, byMerge } }];
}
