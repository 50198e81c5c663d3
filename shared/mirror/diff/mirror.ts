import type { StepView } from "../../plan/state.ts";
import type { Site } from "../../render/page.ts";
import { type Matching, matchPlans } from "./match-plans.ts";
import type { State } from "./state.ts";
import type { Node } from "./tree.ts";

/** A state with each plan and step beside its issue. */
export interface Mirror extends State, Matching {
  site: Site;
  /** The steps that have issues, by the issue's id. */
  stepsByIssue: ReadonlyMap<string, Node>;
}

export const filesUrl = (repositoryUrl: string, ref = "HEAD"): string => `${repositoryUrl}/blob/${ref}`;

export function mirrorOf(state: State): Mirror {
  const { workspace, standings } = state;
  const matching = matchPlans(state);
  // By name, so that it also serves views of these plans from other branches.
  const issueOf = ({ plan, id }: StepView): number | undefined => {
    const step = workspace.plans.find(({ name }) => name === plan.name)?.byId.get(id);
    const number = step && matching.byStep.get(step)?.issue?.number;
    // A dry run's issues have negative numbers.
    return number && number > 0 ? number : undefined;
  };
  const stepsByIssue = new Map(
    matching.nodes.flatMap((node) => (node.kind === "step" && node.issue ? [[node.issue.id, node]] : [])),
  );
  const site = { workspace, standings, filesUrl: filesUrl(state.repositoryUrl), issueOf };
  return { ...state, ...matching, stepsByIssue, site };
}

export const missingNodes = ({ nodes }: Mirror): Node[] => nodes.filter(({ issue }) => !issue);
