import { findAttempts } from "../commands/comment.ts";
import { CHECK_NAME } from "../github/checks.ts";
import type { Delivery, Payload } from "../github/events.ts";
import { queueEntryOf } from "../github/merge-queue.ts";
import { actorNamed, isOutsider } from "../github/people.ts";
import { distinctBy } from "../plan/grouped.ts";
import { AWAITED, PLAN } from "../render/labels.ts";
import { commentMarkerOf, hasMarker } from "../render/marker.ts";
import type { Announced } from "./commands/request.ts";
import type { Push } from "./review/subjects.ts";

/** Why to look at a repository again. It is plain data, so that it can wait in a queue. */
export interface Job {
  /** Whether to answer commands and mirror the default branch. */
  mirror: boolean;
  /** Only comments call for that. */
  forComments: boolean;
  thorough: boolean;
  announced: Announced[];
  /** Issues that someone has closed, reopened or edited. */
  issues?: number[];
  pushes: Push[];
  pulls: number[];
}

export const NO_JOB: Job = {
  mirror: false,
  forComments: false,
  thorough: false,
  announced: [],
  pushes: [],
  pulls: [],
};
export const CATCH_UP: Job = { ...NO_JOB, mirror: true, thorough: true };

export const mirrorPart = (job: Job): Job => ({ ...job, pushes: [], pulls: [] });

/** A job for each of its pushes and pull requests. */
export const reviewParts = ({ pushes, pulls }: Job): Job[] => [
  ...pushes.map((push) => ({ ...NO_JOB, pushes: [push] })),
  ...pulls.map((pull) => ({ ...NO_JOB, pulls: [pull] })),
];

/** Whether a merge may be waiting for the job's verdict, which nothing else must then cloud. */
export const judgesProposal = ({ pulls, pushes }: Job): boolean =>
  pulls.length > 0 || pushes.some(({ branch }) => queueEntryOf(branch));

const PULL_ACTIONS = ["opened", "synchronize", "reopened", "edited", "closed", "ready_for_review"];
const ISSUE_ACTIONS = ["closed", "reopened", "deleted", "transferred"];
/** Our own writes cause these too, so a bot's are left to the next run. */
const EDIT_ACTIONS = ["edited", "assigned", "unassigned"];

/** The job that an event calls for, or none if it is no concern of ours. It takes no request to tell. */
export function jobFor(event: string, given: object): Job | undefined {
  if (event === "schedule" || event === "workflow_dispatch") return CATCH_UP;
  const { name, payload } = { name: event.replace(/_target$/, ""), payload: given } as Delivery;
  if (name === "push") return pushJob(payload);
  if (name === "merge_group" && payload.action === "checks_requested") {
    const { head_ref, head_sha } = payload.merge_group;
    return reviewJob(payload, { branch: branchOf(head_ref), before: undefined, after: head_sha });
  }
  if (name === "check_suite" && payload.action === "rerequested")
    return rerunJob(payload, payload.check_suite);
  if (name === "check_run" && payload.action === "rerequested" && payload.check_run.name === CHECK_NAME)
    return rerunJob(payload, { ...payload.check_run.check_suite, head_sha: payload.check_run.head_sha });
  if (name === "issue_comment" && payload.action === "created") return commentJob(payload);
  if (name === "issues") return issueJob(payload);
  if (name !== "pull_request" || !PULL_ACTIONS.includes(payload.action)) return undefined;
  const { action, pull_request: pull } = payload;
  // The tracking issue shows which pull requests close a step, and that does not change with a push.
  return { ...NO_JOB, mirror: action !== "synchronize", pulls: action === "closed" ? [] : [pull.number] };
}

function issueJob({ action, issue: { number, body, labels }, sender }: Payload<"issues">): Job | undefined {
  const matters = ISSUE_ACTIONS.includes(action) || (EDIT_ACTIONS.includes(action) && sender.type !== "Bot");
  const ours =
    hasMarker(body ?? "") ||
    labels?.some((label) => label?.name.startsWith(PLAN) || label?.name === AWAITED.name);
  return matters && ours ? { ...NO_JOB, mirror: true, issues: [number] } : undefined;
}

type Located = { repository?: { default_branch: string } };

const branchOf = (ref: string): string => ref.replace(/^refs\/heads\//, "");

/** An event gives zeros where there was no commit. */
const commitOf = (oid: string | null | undefined): string | undefined =>
  /^0*$/.test(oid ?? "") ? undefined : String(oid);

const reviewJob = ({ repository }: Located, push: Omit<Push, "defaultBranch">): Job => ({
  ...NO_JOB,
  pushes: [{ ...push, defaultBranch: repository?.default_branch ?? "" }],
});

function pushJob(payload: Payload<"push">): Job | undefined {
  const { ref, before, after, deleted, repository } = payload;
  if (deleted || !ref.startsWith("refs/heads/")) return undefined;
  const branch = branchOf(ref);
  return {
    ...reviewJob(payload, { branch, before: commitOf(before), after }),
    mirror: branch === repository.default_branch,
  };
}

const rerunJob = (
  payload: Located,
  suite: { head_branch?: string | null; head_sha: string; before?: string | null },
): Job =>
  reviewJob(payload, {
    branch: suite.head_branch ?? "",
    before: commitOf(suite.before),
    after: suite.head_sha,
    rerun: true,
  });

function commentJob({ issue, comment, repository }: Payload<"issue_comment">): Job | undefined {
  if (commentMarkerOf(comment.body) || findAttempts(comment.body).length === 0) return undefined;
  const { node_id: id, id: number, body, created_at, user } = comment;
  const isBot = user?.type === "Bot";
  const author = {
    login: actorNamed(user?.login ?? "").login,
    isBot,
    id: isBot ? undefined : user?.node_id,
  };
  const byOutsider = isOutsider(author, comment.author_association);
  return {
    ...NO_JOB,
    mirror: true,
    forComments: true,
    announced: [
      {
        repositoryId: repository.node_id,
        thread: issue.number,
        comment: { id, number, body, author, createdAt: Date.parse(created_at), edited: false, byOutsider },
      },
    ],
  };
}

/** One job that does the work of two. Pushes to one branch become one, from before the first to after the last. */
export function mergeJobs(earlier: Job, later: Job): Job {
  const pushes = new Map<string, Push>();
  for (const push of [...earlier.pushes, ...later.pushes]) {
    const key = push.rerun ? `rerun ${push.after}` : push.branch;
    const known = pushes.get(key);
    // Deliveries can come out of order.
    const [first, last] = known && push.after === known.before ? [push, known] : [known ?? push, push];
    pushes.set(key, { ...last, before: first.before });
  }
  return {
    mirror: earlier.mirror || later.mirror,
    forComments: [earlier, later].every(({ mirror, forComments }) => forComments || !mirror),
    thorough: earlier.thorough || later.thorough,
    announced: distinctBy([...earlier.announced, ...later.announced], ({ comment }) => comment.id),
    issues: [...new Set([earlier, later].flatMap(({ issues = [] }) => issues))],
    pushes: [...pushes.values()],
    pulls: [...new Set([...earlier.pulls, ...later.pulls])],
  };
}
