import type { GitHub } from "../../github/client.ts";
import { readStateChange } from "../../github/issues.ts";
import { readThread } from "../../github/threads.ts";
import { dependenciesFirst } from "../../plan/state.ts";
import type { Mirror } from "../diff/mirror.ts";
import type { OurIssue } from "../diff/state.ts";
import { stepOf } from "../diff/tree.ts";
import { closureOf } from "../diff/wanted.ts";
import type { Request } from "./request.ts";

/** Steps' issues that are open or closed against both what we last wrote and what the plan says. */
export const changedByHand = ({ nodes }: Mirror): OurIssue[] =>
  nodes.flatMap((node) => {
    const [step, issue] = [stepOf(node), node.issue];
    if (!step || !issue || issue.marker.retired) return [];
    const closed = issue.closure !== undefined;
    return closed !== (issue.marker.closed ?? false) && closed !== (closureOf(step) !== undefined)
      ? issue
      : [];
  });

/** A merge closes its issues in no useful order, so those requests change places to put dependencies first. */
export function mergesInOrder({ nodes }: Mirror, requests: Request[]): Request[] {
  const merged = new Map(
    requests.flatMap((each) => (each.closing?.byMerge ? [[each.closing.issue, each]] : [])),
  );
  if (merged.size < 2) return requests;
  const byStep = new Map(
    nodes.flatMap((node) => {
      const [step, request] = [stepOf(node), node.issue && merged.get(node.issue)];
      return step && request ? [[step, request]] : [];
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
