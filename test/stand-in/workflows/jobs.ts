import { parse } from "yaml";
import type { Body } from "../http/messages.ts";
import type { StandIn } from "../index.ts";
import { Unimplemented } from "../model/refusal.ts";
import { holds, interpolate } from "./expressions.ts";
import { isTriggered, type Occasion, triggersOf } from "./triggers.ts";

type Repository = StandIn["repo"];

/** One of the stand-in's events, or one that a test makes, such as a schedule's. */
interface WorkflowEvent {
  name: string;
  workflowPayload: Body;
  startsWorkflow?: boolean;
  awaitsApproval?: boolean;
}

export interface WorkflowJob {
  workflow: string;
  /** The name of its check. */
  name: string;
  /** Only one that has `started` takes a runner. One that is `waiting` starts if a person approves. */
  state: "started" | "skipped" | "waiting";
  /** The commit that gets its check. */
  sha: string;
  token: "actions" | "actions-read";
  steps: Body[];
}

/** One workflow that an event has triggered. */
export interface WorkflowRun {
  path: string;
  workflow: Body;
  /** The `github` context. */
  github: Body;
  sha: string;
  /** Reads another workflow, as this run sees it. */
  read(path: string): Body;
}

/** The runs that GitHub would make of an event, from the workflow files in the repository. */
export function runsFor(repo: Repository, event: WorkflowEvent): WorkflowRun[] {
  const { name, workflowPayload: payload, awaitsApproval } = event;
  if (event.startsWorkflow === false && !awaitsApproval) return [];
  const place = placeOf(repo, event);
  if (!place) return [];
  const pull = payload.pull_request;
  const github = {
    event_name: name,
    event: payload,
    repository: repo.fullName,
    actor: payload.sender?.login,
    ref: place.ref,
    ref_name: place.ref.replace(/^refs\/\w+\//, ""),
    head_ref: pull?.head.ref ?? "",
    base_ref: pull?.base.ref ?? "",
  };
  const read = (path: string): Body => parse(repo.file(path, place.source(path)) ?? "");
  const occasion = { name, action: payload.action, cron: payload.schedule, ...place.filtered };
  return place.workflows
    .filter(({ path, state }) => state === "active" && isTriggered(read(path), occasion))
    .map(({ path }) => ({ path, workflow: read(path), github, sha: place.sha, read }));
}

/** The jobs of those runs, where that can be told without running any. */
export function jobsFor(repo: Repository, event: WorkflowEvent): WorkflowJob[] {
  const pull = event.workflowPayload.pull_request;
  const token = pull && pull.head.repo.full_name !== repo.fullName ? "actions-read" : "actions";
  const jobsIn = (run: WorkflowRun, { jobs }: Body, prefix = ""): WorkflowJob[] =>
    Object.entries<Body>(jobs).flatMap(([id, job]) => {
      if (job.needs || job.strategy) throw new Unimplemented("jobs with `needs` or a matrix");
      const { path, github, sha } = run;
      const runs = holds(job.if ?? true, { github });
      // GitHub does not evaluate the name of a job that it skips.
      const name = prefix + (runs ? interpolate(job.name ?? id, { github }) : (job.name ?? id));
      if (runs && job.uses) return jobsIn(run, called(run.read(job.uses.replace("./", ""))), `${name} / `);
      const state = runs ? (event.awaitsApproval ? "waiting" : "started") : "skipped";
      return { workflow: path, name, state, sha, token, steps: job.steps ?? [] };
    });
  return runsFor(repo, event).flatMap((run) => jobsIn(run, run.workflow));
}

function called(workflow: Body): Body {
  if ("workflow_call" in triggersOf(workflow)) return workflow;
  throw new Error("A workflow that another calls needs `workflow_call`.");
}

/** As after 60 days without activity: in a public repository, each workflow with a schedule is disabled whole. */
export function disableIdleWorkflows(repo: Repository): void {
  if (repo.settings.private) return;
  for (const { path } of repo.workflows()) {
    if ("schedule" in triggersOf(parse(repo.file(path) ?? "")))
      repo.setWorkflowState(path, "disabled_inactivity");
  }
}

/** Where an event's run happens, and which commits its workflow files come from. */
function placeOf(repo: Repository, { name, workflowPayload: payload }: WorkflowEvent) {
  const at = (ref: string, sha: string, filtered: Partial<Occasion> = {}) => ({
    ref,
    sha,
    workflows: repo.workflows(sha),
    source: (_path: string) => sha,
    filtered: { changedPaths: (): string[] => [], ...filtered },
  });
  if (name === "push") {
    const { ref, before, after, created, deleted } = payload;
    const changedPaths = () => repo.changedPaths(after, created ? undefined : before);
    return deleted ? undefined : at(ref, after, { ref, changedPaths });
  }
  if (name === "merge_group") {
    const { head_ref, head_sha, base_ref } = payload.merge_group;
    return payload.action === "checks_requested" ? at(head_ref, head_sha, { ref: base_ref }) : undefined;
  }
  if (name !== "pull_request") return at(`refs/heads/${repo.defaultBranch}`, repo.head());

  // The run is on a trial merge, so a pull request with a conflict gets none.
  const { number, head, base, merged } = payload.pull_request;
  if (!merged && !repo.mergeable(head.sha, base.ref)) return undefined;
  const changed = repo.changedPaths(head.sha, base.sha);
  const ref = `refs/heads/${base.ref}`;
  return {
    ...at(merged ? ref : `refs/pull/${number}/merge`, head.sha, { ref, changedPaths: () => changed }),
    workflows: [
      ...repo.workflows(head.sha).filter(({ path }) => changed.includes(path)),
      ...repo.workflows(base.ref).filter(({ path }) => !changed.includes(path)),
    ],
    source: (path: string) => (changed.includes(path) ? head.sha : base.ref),
  };
}
