import { readLabel } from "../../github/labels.ts";
import { UNINSTALLED } from "../../render/labels.ts";
import { recentCommits } from "../commands/commit.ts";
import { editRequests } from "../commands/edits.ts";
import { findRequests, readThreads } from "../commands/find-requests.ts";
import type { Request } from "../commands/request.ts";
import { type RunContext, remember } from "../context.ts";
import type { IssueEdit } from "../diff/state.ts";
import { type Observation, observeRepository, type Search, Unavailable } from "./repository.ts";

export interface Observed {
  seen: Observation;
  /** Those that have no answer yet. */
  requests: Request[];
  /** Every edit that stands for a request, answered or not. */
  asked: IssueEdit[];
}

/** Observes the repository, and finds what people have asked for. Throws `Unavailable` if it takes no issues. */
export async function observe(run: RunContext, search: Search): Promise<Observed> {
  const { github, announced, look } = run;
  const named = [...(look.named ?? []), ...announced.map(({ thread }) => thread)];
  // A command will need these commits, and reading them now saves a request.
  const alongside = (head: string): Promise<unknown> =>
    Promise.all(announced.map(({ comment }) => recentCommits(github, head, comment.createdAt)));
  const [uninstalled, seen, threads] = await Promise.all([
    readLabel(github, UNINSTALLED.name),
    observeRepository(github, search, { ...look, named }, alongside),
    readThreads(github, announced, look.thorough),
  ]);
  const { name, isArchived, hasIssues } = seen.repository;
  if (uninstalled)
    throw new Unavailable(
      `stepsync was uninstalled from ${name}. To start afresh, delete the label ${UNINSTALLED.name}.`,
    );
  if (isArchived) throw new Unavailable(`${name} is archived, so nothing is mirrored.`);
  if (!hasIssues) throw new Unavailable(`${name} has its issues turned off, so nothing is mirrored.`);
  remember(run, seen);
  const edits = await editRequests(github, seen.mirror);
  const { requests, postponed } = await findRequests(seen, threads, announced, edits);
  const mirror = { ...seen.mirror, unanswered: postponed };
  return { seen: { ...seen, mirror }, requests, asked: edits.flatMap(({ edit }) => edit ?? []) };
}
