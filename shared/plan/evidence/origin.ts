import type { Files, History } from "../files.ts";
import type { Step } from "../model.ts";
import type { StepView } from "../state.ts";
import { expectOutputs } from "./faults.ts";
import { oldestWhere, type Sighting, sightAt, sightIn } from "./past-plans.ts";

/** Where a step came from. */
export interface Origin {
  /** The last commit before it was planned, or the earliest that is known. */
  since: string;
  /** False if the step may be older than `since`. */
  certain: boolean;
  /** The step as it was first committed. */
  planned: Step | undefined;
}

export interface Search {
  /** Look through all of history, and not only its recent part. */
  whole: boolean;
  /** Where the branch began, if the caller knows better than the history. */
  branchStart?: string | undefined;
}

/** Follows a step back through rewordings, moves and renamed plans. Before the first commit there is nothing to find. */
export function originOf(
  files: Files,
  history: History,
  { plan, stored }: StepView,
  search: Search,
): Origin | undefined {
  const { file } = plan;
  const path = files.realPath(plan.path);
  // With nothing to check, all that history could tell is that there once was something.
  const isBare = stored.outputs.length + stored.verify.length === 0;
  if (isBare && (file.withText || history.hasMentioned?.(path, ["outputs", "verify"]) === false))
    return undefined;
  const head = history.head();
  if (!head) return undefined;
  // A plan that git ignores has no history.
  if (files.whyAbsent(path)) return { since: head, certain: false, planned: undefined };

  const trail: Sighting[] = [{ path, step: stored, steps: file.plan?.steps ?? [] }];
  const sight = (known: Sighting, commit: string): Sighting | undefined => {
    if (commit !== head) expectOutputs(history.at(commit), stored);
    return sightAt(files, history, file, known, commit);
  };
  let since = head;
  for (let seen = sight(trail[0] as Sighting, head); seen; ) {
    const known = seen;
    const sightOf = ({ commit }: { commit: string }): Sighting | undefined =>
      sightIn(history, file, known, history.text(known.path, commit));
    const first = oldestWhere(history.versions(known.path, since, search.whole), (each) => !!sightOf(each));
    const planned = (first && sightOf(first)) ?? known;
    if (!first?.parent) return { since: first?.commit ?? since, certain: false, planned: planned.step };
    trail.push(planned);
    since = first.parent;
    seen = sight(planned, since);
  }

  // A step without outputs has nothing to compare, so the question is spared.
  const start = stored.outputs.length > 0 && (search.branchStart ?? history.branchStart());
  const isNewOnBranch =
    start && start !== since && start !== head && !trail.some((known) => sight(known, start));
  return { since: isNewOnBranch ? start : since, certain: true, planned: trail.slice(1).at(-1)?.step };
}
