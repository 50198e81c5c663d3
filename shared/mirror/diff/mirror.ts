import type { StepView } from "../../plan/state.ts";
import type { Site } from "../../render/page.ts";
import { matchListed } from "./match-listed.ts";
import { type Matching, matchPlans } from "./match-plans.ts";
import type { State } from "./state.ts";
import { descendants, issueNumber, type Node, stepOf } from "./tree.ts";

/** A state with each plan and step beside its issue. */
export interface Mirror extends State, Matching {
  site: Site;
  /** Those to compare with their issues, which is all but the unread. */
  nodes: Node[];
  byStep: ReadonlyMap<StepView, Node>;
  byNumber: ReadonlyMap<number, Node>;
}

export const filesUrl = (repositoryUrl: string, ref = "HEAD"): string => `${repositoryUrl}/blob/${ref}`;

export function mirrorOf(state: State): Mirror {
  const { workspace, standings, partial } = state;
  const matching = partial
    ? { roots: matchListed(state, partial.parents), leftovers: [], notices: [] }
    : matchPlans(state);
  const all = matching.roots.flatMap(descendants);
  const [byStep, byNumber] = [new Map<StepView, Node>(), new Map<number, Node>()];
  for (const node of all) {
    const [step, number] = [stepOf(node), issueNumber(node)];
    if (step) byStep.set(step, node);
    if (number) byNumber.set(number, node);
  }
  // By name, so that it also serves views of these plans from other branches.
  const issueOf = ({ plan, id }: StepView): number | undefined => {
    const step = workspace.plans.find(({ name }) => name === plan.name)?.byId.get(id);
    const node = step && byStep.get(step);
    const number = node && issueNumber(node);
    // A dry run's issues have negative numbers.
    return number && number > 0 ? number : undefined;
  };
  const site = { workspace, standings, filesUrl: filesUrl(state.repositoryUrl), issueOf };
  return { ...state, ...matching, nodes: all.filter(({ unread }) => !unread), byStep, byNumber, site };
}

export const missingNodes = ({ nodes }: Mirror): Node[] => nodes.filter(({ issue }) => !issue);
