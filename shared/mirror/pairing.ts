import { matchSteps, resembles } from "../plan/compare.ts";
import { fingerprint } from "../plan/names.ts";
import type { Problem } from "../plan/problem.ts";
import type { PlanView, StepView } from "../plan/state.ts";
import type { OurIssue } from "./finder.ts";
import type { Snapshot } from "./snapshot.ts";
import { buildTree, descendants, type Node, stepOf } from "./tree.ts";

/** An issue of ours that mirrors nothing any more. */
export interface Leftover {
  issue: OurIssue;
  /** The issue that it is a twin of. */
  original: OurIssue | undefined;
  /** Its plan's tracking issue, if the plan goes on without it. */
  root: Node | undefined;
}

export interface Notice {
  plan: string;
  issue: OurIssue | undefined;
  problems: Problem[];
}

/** Which issue mirrors what. */
export interface Pairing {
  roots: Node[];
  nodes: Node[];
  byStep: Map<StepView, Node>;
  leftovers: Leftover[];
  notices: Notice[];
}

interface Named {
  id: string;
  name: string;
}

const named = (issue: OurIssue): Named & { issue: OurIssue } => ({
  id: issue.marker.id,
  name: issue.marker.name ?? "",
  issue,
});
const namedSteps = (plan: PlanView): (Named & { step: StepView })[] =>
  plan.steps.map((step) => ({ id: step.id, name: fingerprint(step.name), step }));
const isLive = ({ marker }: OurIssue): boolean => !marker.retired;
const ofKind = (issues: OurIssue[], kind: Node["kind"]): OurIssue[] =>
  issues.filter(({ marker }) => marker.kind === kind && marker.retired !== "twin");
const liveSteps = (issues: OurIssue[]): OurIssue[] => ofKind(issues, "step").filter(isLive);

export function pair(
  { workspace, settingsProblems }: Omit<Snapshot, "oid">,
  issues: Map<number, OurIssue>,
): Pairing {
  const active = new Set(workspace.planFiles.map(({ name }) => name));
  const byPlan = groupByPlan(issues, active);
  const trackingOf = (name: string): OurIssue | undefined => ofKind(byPlan.get(name) ?? [], "plan")[0];
  const orphans = new Set(
    [...byPlan.keys()].filter((name) => !active.has(name) && byPlan.get(name)?.some(isLive)),
  );
  const adopt = (fits: (name: string) => boolean): string | undefined => {
    const name = [...orphans].find((each) => !workspace.archive.has(each) && fits(each));
    if (name !== undefined) orphans.delete(name);
    return name;
  };

  const leftovers: Leftover[] = [];
  const roots = workspace.plans.map((plan) => {
    const own = byPlan.get(plan.name) ?? [];
    const renamedFrom =
      liveSteps(own).length > 0
        ? undefined
        : adopt((name) => resembles(namedSteps(plan), liveSteps(byPlan.get(name) ?? []).map(named)));
    return pairPlan(
      plan,
      [...(byPlan.get(renamedFrom ?? "") ?? []), ...own].sort(liveThenOldest),
      issues,
      leftovers,
    );
  });

  // An invalid plan that has no issues may be another plan renamed, so that plan's issues wait for it.
  const notices = workspace.invalid.map(({ name, problems }): Notice => {
    const issue = trackingOf(name) ?? trackingOf(adopt(() => true) ?? "");
    return { plan: name, issue, problems };
  });
  for (const name of orphans) {
    const issue = trackingOf(name);
    if (settingsProblems.length === 0) {
      // The tracking issue goes last, since it is how the rest are found.
      const below = (byPlan.get(name) ?? []).toSorted((a, b) => DEPTH[b.marker.kind] - DEPTH[a.marker.kind]);
      leftovers.push(...below.map((each) => ({ issue: each, original: undefined, root: undefined })));
    } else if (issue) notices.push({ plan: name, issue, problems: settingsProblems });
  }

  const nodes = roots.flatMap(descendants);
  const byStep = new Map(
    nodes.flatMap((node) => node.steps.slice(0, stepOf(node) ? 1 : 0).map((step) => [step, node] as const)),
  );
  return { roots, nodes, byStep, leftovers, notices };
}

const DEPTH = { plan: 0, group: 1, step: 2 };

const liveThenOldest = (a: OurIssue, b: OurIssue): number =>
  Number(isLive(b)) - Number(isLive(a)) || a.number - b.number;

/** Partway through a renaming, an issue still names the old plan while its parent names the new. */
function groupByPlan(issues: Map<number, OurIssue>, active: Set<string>): Map<string, OurIssue[]> {
  const all = [...issues.values()].sort(liveThenOldest);
  const parents = new Map(
    all.flatMap((parent) =>
      Object.values(parent.marker.children ?? {}).map((number) => [number, parent] as const),
    ),
  );
  const home = (issue: OurIssue, depth: number): string => {
    const parent = issues.get(issue.parent?.number ?? 0) ?? parents.get(issue.number);
    return active.has(issue.marker.plan) || issue.marker.kind === "plan" || !parent || depth > 3
      ? issue.marker.plan
      : home(parent, depth + 1);
  };
  const byPlan = new Map<string, OurIssue[]>();
  for (const issue of all) {
    const name = home(issue, 0);
    (byPlan.get(name) ?? byPlan.set(name, []).get(name))?.push(issue);
  }
  return byPlan;
}

function pairPlan(
  plan: PlanView,
  candidates: OurIssue[],
  all: Map<number, OurIssue>,
  leftovers: Leftover[],
): Node {
  const steps = pairSteps(plan, ofKind(candidates, "step"));
  const groups = new Map(
    ofKind(candidates, "group")
      .reverse()
      .map((issue) => [issue.marker.id, issue]),
  );
  const listedIn = new Map(
    [...groups].flatMap(([id, { marker }]) =>
      Object.values(marker.children ?? {}).map((number) => [number, id] as const),
    ),
  );
  const root = buildTree(plan, (step) => {
    const issue = steps.get(step);
    return issue && (all.get(issue.parent?.number ?? 0)?.marker.id ?? listedIn.get(issue.number));
  });

  const used = new Map<string, OurIssue>();
  const identity = ({ marker: { kind, id, name } }: OurIssue): string => JSON.stringify([kind, id, name]);
  for (const node of descendants(root)) {
    const step = stepOf(node);
    node.issue = step
      ? steps.get(step)
      : node.kind === "group"
        ? groups.get(node.id)
        : ofKind(candidates, "plan")[0];
    if (node.issue) used.set(identity(node.issue), node.issue);
  }
  const paired = new Set(descendants(root).map(({ issue }) => issue));
  for (const issue of candidates)
    if (!paired.has(issue)) leftovers.push({ issue, original: used.get(identity(issue)), root });
  return root;
}

/** `candidates` come live first, then oldest first, and the first match wins. */
function pairSteps(plan: PlanView, candidates: OurIssue[]): Map<StepView, OurIssue> {
  const steps = namedSteps(plan);
  const live = candidates.filter(isLive).map(named);
  const pairs = new Map<StepView, OurIssue>();
  const record = (matches: Map<{ step: StepView }, { issue: OurIssue }>): void => {
    for (const [{ step }, { issue }] of matches) pairs.set(step, issue);
  };
  // An id that comes back under another name is another step.
  const exactly = <T extends Named>(item: T): T => ({
    ...item,
    id: `${item.name} ${item.id}`,
    name: `${item.name} ${item.id}`,
  });
  record(
    isReplaced(plan, steps, live)
      ? matchSteps(steps.map(exactly), live.map(exactly))
      : matchSteps(steps, live),
  );
  const retired = candidates.filter((issue) => !isLive(issue)).map(named);
  record(matchSteps(steps.filter(({ step }) => !pairs.has(step)).map(exactly), retired.map(exactly)));
  return pairs;
}

/** Other tools number each new plan from the start. In our own files ids are meant to last, so it takes more to tell. */
function isReplaced(plan: PlanView, steps: Named[], live: Named[]): boolean {
  const known = live.filter(({ name }) => name);
  if (plan.file.format !== "project")
    return known.length > 1 && !resembles(steps, known) && !resembles(known, steps);
  const names = new Set(steps.map(({ name }) => name));
  return known.length >= 3 && !known.some(({ name }) => names.has(name));
}
