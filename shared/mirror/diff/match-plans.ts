import type { Problem } from "../../plan/problem.ts";
import type { PlanView } from "../../plan/state.ts";
import { Families, ofKind } from "./families.ts";
import { adoptedBy } from "./match-adopted.ts";
import { matchStepIssues } from "./match-steps.ts";
import type { OurIssue, State } from "./state.ts";
import { buildTree, descendants, type Node } from "./tree.ts";

/** An issue of ours that mirrors nothing any more. */
export interface Leftover {
  issue: OurIssue;
  /** The issue that it is a twin of. */
  original: OurIssue | undefined;
  /** Its plan's tracking issue, if the plan goes on without it. */
  root: Node | undefined;
}

/** A plan that is invalid, and the tracking issue that says so. */
export interface Notice {
  plan: string;
  issue: OurIssue | undefined;
  problems: Problem[];
}

/** Which issue mirrors what. */
export interface Matching {
  roots: Node[];
  leftovers: Leftover[];
  notices: Notice[];
}

/** The tracking issue is retired last, since it is how the rest are found. */
const RETIRING_ORDER: Node["kind"][] = ["step", "group", "plan"];

export function matchPlans(state: State): Matching {
  const { workspace, settingsProblems, issues } = state;
  const families = new Families(workspace, issues);
  // A plan gets its first issue with its first step.
  const matched = workspace.plans
    .map((plan) => matchPlan(state, plan, families))
    .filter(({ root, leftovers }) => root.issue || root.plan.steps.length + leftovers.length > 0);
  const roots = matched.map(({ root }) => root);
  const leftovers = matched.flatMap((each) => each.leftovers);
  const notices = workspace.invalid.map(
    ({ name, problems }): Notice => ({ plan: name, issue: families.claimTracking(name), problems }),
  );

  for (const name of families.orphans) {
    const family = families.named(name);
    const [tracking] = ofKind(family, "plan");
    // With invalid settings, nobody can tell whether the plan has gone.
    if (settingsProblems.length === 0) {
      for (const issue of RETIRING_ORDER.flatMap((kind) => families.deepestFirst(ofKind(family, kind))))
        leftovers.push({ issue, original: undefined, root: undefined });
    } else if (tracking) notices.push({ plan: name, issue: tracking, problems: settingsProblems });
  }

  // A step can move to another plan, which may be invalid for now, so its issue must not be let go.
  const named = workspace.planFiles.flatMap(({ plan }) => plan?.steps ?? []);
  const adopted = new Set(named.map((step) => adoptedBy(state, step)));
  return { roots, leftovers: leftovers.filter(({ issue }) => !adopted.has(issue)), notices };
}

const identityOf = ({ marker: { kind, id, name } }: OurIssue): string => JSON.stringify([kind, id, name]);

function matchPlan(state: State, plan: PlanView, families: Families): { root: Node; leftovers: Leftover[] } {
  const family = families.claim(plan);
  const steps = matchStepIssues(
    { ...plan, steps: plan.steps.filter((step) => !adoptedBy(state, step)) },
    ofKind(family, "step").filter(({ adoption }) => !adoption),
  );
  for (const step of plan.steps) {
    const issue = adoptedBy(state, step);
    if (issue) steps.set(step, issue);
  }
  const root = buildTree(plan, (step) => {
    const issue = steps.get(step);
    return issue && families.parentOf(issue)?.marker.id;
  });

  const parents = [...ofKind(family, "plan"), ...ofKind(family, "group")];
  const nodes = descendants(root);
  for (const node of nodes) {
    node.issue = node.step
      ? steps.get(node.step)
      : parents.find(({ marker }) => marker.kind === node.kind && marker.id === node.id);
  }

  const used = new Set(nodes.flatMap(({ issue }) => issue ?? []));
  const originals = new Map([...used].map((issue) => [identityOf(issue), issue]));
  const leftovers = families
    .deepestFirst(family.filter((issue) => !used.has(issue)))
    .map((issue) => ({ issue, original: originals.get(identityOf(issue)), root }));
  return { root, leftovers };
}
