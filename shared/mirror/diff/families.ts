import { grouped } from "../../plan/grouped.ts";
import type { PlanView } from "../../plan/state.ts";
import type { Workspace } from "../../plan/workspace.ts";
import { mostlyMirror } from "./match-steps.ts";
import { isLive, type OurIssue, ourIssue } from "./state.ts";
import { MAX_LEVELS, type Node } from "./tree.ts";

export const ofKind = (issues: OurIssue[], kind: Node["kind"]): OurIssue[] =>
  issues.filter(({ marker }) => marker.kind === kind && marker.retired !== "twin");

const live = (issues: OurIssue[], kind: Node["kind"]): OurIssue[] => ofKind(issues, kind).filter(isLive);

const liveThenOldest = (a: OurIssue, b: OurIssue): number =>
  Number(isLive(b)) - Number(isLive(a)) || a.number - b.number;

/**
 * Our issues, grouped by plan. While a plan is being renamed, some markers have the old name and some
 * the new, so an issue belongs to the first active plan that it or an issue above it names.
 */
export class Families {
  /** The names that have live issues but no plan, and that no plan has claimed. */
  readonly orphans: Set<string>;
  readonly #issues: ReadonlyMap<number, OurIssue>;
  readonly #archive: Workspace["archive"];
  readonly #listedIn = new Map<number, OurIssue>();
  readonly #byPlan: Map<string, OurIssue[]>;

  constructor({ planFiles, archive }: Workspace, issues: ReadonlyMap<number, OurIssue>) {
    this.#issues = issues;
    this.#archive = archive;
    const all = [...issues.values()].sort(liveThenOldest);
    for (const parent of all.toReversed())
      for (const number of Object.values(parent.marker.children ?? {})) this.#listedIn.set(number, parent);

    const active = new Set(planFiles.map(({ name }) => name));
    this.#byPlan = grouped(all, (issue) => {
      const names = this.#lineage(issue).map(({ marker }) => marker.plan);
      return names.find((each) => active.has(each)) ?? names.at(-1) ?? "";
    });
    this.orphans = new Set(
      [...this.#byPlan.keys()].filter((name) => !active.has(name) && this.named(name).some(isLive)),
    );
  }

  /** Live ones first, then oldest first. */
  named(name: string): OurIssue[] {
    return this.#byPlan.get(name) ?? [];
  }

  parentOf(issue: OurIssue): OurIssue | undefined {
    if (issue.marker.kind === "plan") return undefined;
    return ourIssue({ issues: this.#issues }, issue.parent) ?? this.#listedIn.get(issue.number);
  }

  /** A plan's own issues, and those that it had under earlier names. */
  claim(plan: PlanView): OurIssue[] {
    let issues = this.named(plan.name);
    for (const name of this.#claimable()) {
      if (!this.#wasNamed(name, plan, issues)) continue;
      this.orphans.delete(name);
      issues = [...issues, ...this.named(name)].sort(liveThenOldest);
    }
    return issues;
  }

  /** An invalid plan that has no issues may be another plan renamed, so that plan's issues wait for it. */
  claimTracking(invalid: string): OurIssue | undefined {
    const [own] = ofKind(this.named(invalid), "plan");
    const [name] = this.#claimable();
    if (name === undefined || (own && isLive(own) && live(this.named(invalid), "step").length > 0))
      return own;
    this.orphans.delete(name);
    return own && isLive(own) ? own : (ofKind(this.named(name), "plan")[0] ?? own);
  }

  /** Issues are found through those above them, so those are retired last. */
  deepestFirst(issues: OurIssue[]): OurIssue[] {
    const depths = new Map(issues.map((issue) => [issue, this.#lineage(issue).length]));
    return issues.toSorted((a, b) => (depths.get(b) ?? 0) - (depths.get(a) ?? 0));
  }

  #claimable(): string[] {
    return [...this.orphans].filter((name) => !this.#archive.has(name));
  }

  #wasNamed(name: string, plan: PlanView, own: OurIssue[]): boolean {
    const theirs = this.named(name);
    // An issue that is only about to be adopted says nothing of where its step was.
    const steps = live(own, "step").filter(({ adoption }) => !adoption || adoption.comment);
    const isWhole = steps.length > 0 && live(own, "plan").length > 0;
    if (isWhole && live(theirs, "plan").length > 0) return false;
    if (steps.some((issue) => this.#lineage(issue).at(-1)?.marker.plan === name)) return true;
    const mirrored = new Set(steps.map(({ marker }) => marker.id));
    const unmirrored = plan.steps.filter(({ id }) => !mirrored.has(id));
    return mostlyMirror(plan, unmirrored, live(theirs, "step"));
  }

  /** An issue and those above it. */
  #lineage(issue: OurIssue, depth = 0): OurIssue[] {
    const parent = depth < MAX_LEVELS - 1 ? this.parentOf(issue) : undefined;
    return parent ? [issue, ...this.#lineage(parent, depth + 1)] : [issue];
  }
}
