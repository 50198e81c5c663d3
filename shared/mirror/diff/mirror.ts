import type { IssueRef } from "../../github/issues.ts";
import type { StepView } from "../../plan/state.ts";
import type { Site } from "../../render/page.ts";
import { matchListed } from "./match-listed.ts";
import { type Matching, matchPlans } from "./match-plans.ts";
import type { State } from "./state.ts";
import { descendants, issueNumber, type Node, type StepNode } from "./tree.ts";

/** A state with each plan and step beside its issue. */
export interface Mirror extends State, Matching {
  site: Site;
  /** Those to compare with their issues, which is all but the unread. */
  nodes: Node[];
  /** The steps among them that have their issues. */
  steps: StepNode[];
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
    const number = issueNumber(node);
    if (node.step) byStep.set(node.step, node);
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
  const nodes = all.filter(({ unread }) => !unread);
  return { ...state, ...matching, nodes, steps: nodes.filter(isStepNode), byStep, byNumber, site };
}

const isStepNode = (node: Node): node is StepNode => !!node.step && !!node.issue;

/** The step that an issue mirrors, if that has been read. */
export function stepAt({ byNumber }: Mirror, { id, number }: IssueRef): StepNode | undefined {
  const node = byNumber.get(number);
  return node && isStepNode(node) && node.issue.id === id ? node : undefined;
}

export const missingNodes = ({ nodes }: Mirror): Node[] => nodes.filter(({ issue }) => !issue);
