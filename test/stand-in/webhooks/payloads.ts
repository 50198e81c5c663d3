import type { Comparison } from "../git/history.ts";
import { NO_COMMIT } from "../git/objects.ts";
import { type RefChange, readCommit } from "../git/store.ts";
import { commitPage, fullName, repoPage } from "../model/addresses.ts";
import { changesBetween } from "../model/commits.ts";
import type {
  Account,
  Caller,
  CheckRun,
  Comment,
  Installation,
  Issue,
  Label,
  MergeGroup,
  PullRequest,
  Repo,
} from "../model/types.ts";
import type { World } from "../model/world.ts";
import { installationJson, userJson } from "../shapes/accounts.ts";
import { checkRunJson, checkSuiteJson } from "../shapes/checks.ts";
import { briefCommitJson, changeStatus } from "../shapes/git.ts";
import { commentJson, issueJson, labelJson } from "../shapes/issues.ts";
import { pullJson } from "../shapes/pulls.ts";
import { briefRepoJson, repoJson } from "../shapes/repositories.ts";

/** Builds an event's own part. It runs only if someone reads the payload, so it must work from copies. */
type Body = (repo: Repo, forWorkflow: boolean) => object;

function announce(
  caller: Caller,
  liveRepo: Repo,
  name: string,
  action: string | undefined,
  body: Body,
  reachesApp = true,
): void {
  const { world, account } = caller;
  const repo = { ...liveRepo, settings: { ...liveRepo.settings } };
  const isAboutApp = name.startsWith("installation");
  const build = (forWorkflow: boolean) => ({
    ...(action && { action }),
    ...(!isAboutApp && { repository: repoJson(world, repo) }),
    ...(repo.installation &&
      !forWorkflow && {
        installation: { id: repo.installation.id, node_id: `IN_${repo.installation.id}` },
      }),
    sender: userJson(world, account),
    ...body(repo, forWorkflow),
  });
  world.webhooks.record({
    id: `00000000-0000-4000-8000-${String(world.webhooks.events.length + 1).padStart(12, "0")}`,
    name,
    action,
    repo: fullName(repo),
    sender: account.login,
    reachesApp: isAboutApp || (reachesApp && repo.installation !== undefined),
    startsWorkflow: !isAboutApp && (caller.via !== "actions" || name === "repository_dispatch"),
    awaitsApproval:
      caller.via === "actions" &&
      name === "pull_request" &&
      /^(opened|synchronize|reopened)$/.test(action ?? ""),
    get payload() {
      return build(false);
    },
    get workflowPayload() {
      return build(true);
    },
  });
}

/** The issue as it is now. Its lists of labels and assignees are replaced, never changed in place. */
const frozen = (issue: Issue): Issue => ({
  ...issue,
  comments: [...issue.comments],
  pull: issue.pull && { ...issue.pull },
});

interface IssueDetails {
  label?: Label;
  assignee?: Account;
  movedTo?: Issue;
  changes?: object;
  reason?: string;
  before?: string;
  after?: string;
}

export function announceIssue(caller: Caller, live: Issue, action: string, details: IssueDetails = {}): void {
  const { world } = caller;
  const issue = frozen(live);
  const { label, assignee, movedTo, ...rest } = details;
  announce(caller, issue.repo, issue.pull ? "pull_request" : "issues", action, () => ({
    ...(issue.pull
      ? { number: issue.number, pull_request: pullJson(world, issue, issue.pull) }
      : { issue: issueJson(world, issue) }),
    ...(label && { label: labelJson(world, label) }),
    ...(assignee && { assignee: userJson(world, assignee) }),
    ...(movedTo && {
      changes: { new_issue: issueJson(world, movedTo), new_repository: repoJson(world, movedTo.repo) },
    }),
    ...rest,
  }));
}

export function announceComment(caller: Caller, live: Comment, action: string, changes?: object): void {
  const comment = { ...live, issue: frozen(live.issue), reactions: [...live.reactions] };
  announce(caller, comment.issue.repo, "issue_comment", action, () => ({
    issue: issueJson(caller.world, comment.issue),
    comment: commentJson(caller.world, comment),
    ...(changes && { changes }),
  }));
}

export function announcePush(caller: Caller, liveRepo: Repo, change: RefChange, pushed?: Comparison): void {
  const { world, account } = caller;
  const { name, before = NO_COMMIT, after = NO_COMMIT } = change;
  announce(caller, liveRepo, "push", undefined, (repo, forWorkflow) => ({
    ref: name,
    before,
    after,
    created: !change.before,
    deleted: !change.after,
    forced: Boolean(change.before && pushed?.behindBy),
    base_ref: null,
    compare: `${repoPage(world, repo)}/compare/${before.slice(0, 12)}...${after.slice(0, 12)}`,
    commits: pushed?.ahead.slice(-2048).map((oid) => pushedCommit(world, repo, oid, forWorkflow)) ?? [],
    head_commit: change.after ? pushedCommit(world, repo, after, forWorkflow) : null,
    pusher: { name: account.login, email: null },
  }));
}

function pushedCommit(world: World, repo: Repo, oid: string, forWorkflow: boolean) {
  const changes = changesBetween(repo, readCommit(repo.git, oid).parents[0], oid);
  const paths = (status: string) => changes.filter((c) => changeStatus(c) === status).map(({ path }) => path);
  return {
    ...briefCommitJson(repo, oid),
    distinct: true,
    url: commitPage(world, repo, oid),
    ...(!forWorkflow && { added: paths("added"), removed: paths("removed"), modified: paths("modified") }),
  };
}

export function announceInstallation(
  caller: Caller,
  installation: Installation,
  liveRepo: Repo,
  action: "created" | "deleted" | "added" | "removed",
): void {
  const isWhole = action === "created" || action === "deleted";
  announce(caller, liveRepo, isWhole ? "installation" : "installation_repositories", action, (repo) => ({
    installation: installationJson(caller.world, installation),
    requester: null,
    ...(isWhole
      ? { repositories: [briefRepoJson(repo)] }
      : {
          repository_selection: "selected",
          repositories_added: action === "added" ? [briefRepoJson(repo)] : [],
          repositories_removed: action === "removed" ? [briefRepoJson(repo)] : [],
        }),
  }));
}

/** With a reason, the group was destroyed. Without, its checks are wanted. */
export function announceMergeGroup(caller: Caller, request: PullRequest, group: MergeGroup, reason?: string) {
  const base_ref = `refs/heads/${request.pull.base}`;
  announce(caller, request.repo, "merge_group", reason ? "destroyed" : "checks_requested", (repo) => ({
    merge_group: {
      head_sha: group.headOid,
      head_ref: group.ref,
      base_sha: group.baseOid,
      base_ref,
      head_commit: briefCommitJson(repo, group.headOid),
    },
    ...(reason && { reason }),
  }));
}

/** Only the App that made the check hears of it. */
export function announceRerun(caller: Caller, repo: Repo, live: CheckRun, what: "check_run" | "check_suite") {
  const { world } = caller;
  const run = { ...live };
  const check_suite = checkSuiteJson(world, repo, run);
  const subject = what === "check_suite" ? check_suite : { ...checkRunJson(world, repo, run), check_suite };
  announce(
    caller,
    repo,
    what,
    "rerequested",
    () => ({ [what]: subject }),
    run.app.login === `${world.app.slug}[bot]`,
  );
}

export function announceDispatch(caller: Caller, liveRepo: Repo, type: string, client_payload: object): void {
  announce(caller, liveRepo, "repository_dispatch", type, (repo) => ({
    branch: repo.defaultBranch,
    client_payload,
  }));
}
