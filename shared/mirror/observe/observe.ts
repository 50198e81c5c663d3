import type { Target } from "../../commands/draft.ts";
import type { GitHub } from "../../github/client.ts";
import { listLabelled } from "../../github/issues.ts";
import { type Repository, readRepository } from "../../github/repository.ts";
import { TRACKING } from "../../render/labels.ts";
import {
  branchesOf,
  branchLink,
  type CommandBranch,
  inspectBranch,
  listCommandBranches,
} from "../commands/command-branch.ts";
import { missingNodes } from "../diff/diff.ts";
import { buildMirror, type Mirror } from "../diff/mirror.ts";
import type { Node } from "../diff/tree.ts";
import { type Lease, readLease } from "../write/lease.ts";
import { loadApps } from "./apps.ts";
import { Finder } from "./find-issues.ts";
import { loadOutputs, openSnapshot, type Snapshot } from "./snapshot.ts";

const CLOCK_ERROR_MS = 60_000;

/** A branch's plans, which follow each commit that this pass makes on it. */
export interface Branch extends Snapshot {
  name: string;
  /** The head as first seen. Later commits are this pass's own. */
  seenOid: string;
}

/** A repository as one pass sees it. */
export interface Observation {
  repository: Repository;
  main: Branch;
  committedAt: number;
  lease: Lease | undefined;
  finder: Finder;
  commandBranches: CommandBranch[];
}

/** There is nothing that stepsync can do in this repository. Its message says why. */
export class Unavailable extends Error {}

/** Two requests, however many plans of up to 100 steps there are. `alongside` adds reads to the second. */
export async function observe(
  github: GitHub,
  alongside?: (head: string) => Promise<unknown>,
): Promise<Observation> {
  const [repository, lease, tracking, tips] = await Promise.all([
    readRepository(github),
    readLease(github),
    listLabelled(github, TRACKING.name),
    listCommandBranches(github),
    loadApps(github),
  ]);
  if (!repository.defaultBranch) throw new Unavailable(`${repository.name} has no commits yet.`);
  const { name, target } = repository.defaultBranch;
  const finder = new Finder(github, repository.id);
  const [snapshot] = await Promise.all([openSnapshot(github, target), finder.take(tracking)]);
  const [commandBranches] = await Promise.all([
    Promise.all(tips.map((tip) => inspectBranch(github, name, tip))),
    loadOutputs(snapshot.workspace),
    finder.descend(snapshot.workspace),
    alongside?.(target.oid),
  ]);
  for (const { marker } of finder.issues.values()) {
    const bursts = new Map(Object.entries(marker.spent ?? {})).get(github.viewer) ?? [];
    // A count dated in the future would stop all writing until then.
    github.budget.record(...bursts.filter(([, end]) => end <= github.now() + CLOCK_ERROR_MS));
  }
  github.budget.pace = snapshot.workspace.settings;
  const main = { ...snapshot, name, seenOid: snapshot.oid };
  return { repository, main, committedAt: Date.parse(target.committedDate), lease, finder, commandBranches };
}

/** Pairs the default branch's plans with their issues, searching further wherever `worthSearching` an absent one. */
export async function locate(
  github: GitHub,
  seen: Observation,
  worthSearching: (absent: Node["kind"]) => boolean,
): Promise<Mirror> {
  const { repository, main, finder, commandBranches } = seen;
  const { workspace } = main;
  const awaiting = new Map(
    workspace.plans.flatMap(({ name }) =>
      branchesOf(commandBranches, name)
        .filter(({ waiting }) => waiting)
        .map((branch) => [name, branchLink(repository, branch)] as const),
    ),
  );
  const build = (): Mirror =>
    buildMirror(main, finder.issues, {
      url: repository.url,
      features: github.features,
      viewer: github.viewer,
      awaiting,
    });

  await Promise.all([loadOutputs(workspace), finder.descend(workspace)]);
  const mirror = build();
  const incomplete = new Set([
    ...missingNodes(mirror)
      .filter(({ kind }) => worthSearching(kind))
      .map(({ plan }) => plan.name),
    ...mirror.notices.filter(({ issue }) => !issue && worthSearching("plan")).map(({ plan }) => plan),
    // With the tracking label deleted, nothing else leads to the issues of a plan that has just been archived.
    ...(mirror.issues.size === 0 ? workspace.archive.keys() : []),
  ]);
  if (incomplete.size === 0) return mirror;
  await finder.search([...incomplete], workspace);
  return build();
}

/** What each of our issues is about. */
export function targetsOf({ nodes, issues }: Mirror): Map<number, Target> {
  const targets = new Map<number, Target>(
    [...issues].map(([number, { marker }]) => [
      number,
      { plan: marker.plan, ...(marker.kind === "step" && !marker.retired && { step: marker.id }) },
    ]),
  );
  for (const { issue, kind, id, plan } of nodes)
    if (issue) targets.set(issue.number, { plan: plan.name, step: kind === "step" ? id : undefined });
  return targets;
}
