import type { GitStore } from "../git/store.ts";
import type { LoggedRequest } from "../logs.ts";
import type { World } from "./world.ts";

export type Role = "admin" | "maintain" | "write" | "triage" | "read" | "none";

/** `kind` is the GraphQL type's name. */
interface Entity<Kind> {
  kind: Kind;
  id: number;
  nodeId: string;
  createdAt: number;
}

export interface Account extends Entity<"User" | "Bot" | "Organization"> {
  /** As REST spells it: a bot's ends in `[bot]`. */
  login: string;
  /** In every repository that does not say otherwise. */
  role: Role;
}

interface RepoSettings {
  private: boolean;
  archived: boolean;
  hasIssues: boolean;
  workflowsMayOpenPullRequests: boolean;
  allowAutoMerge: boolean;
  deleteBranchOnMerge: boolean;
}

export type MergeMethod = "merge" | "squash" | "rebase";

export interface Rules {
  /** Whether changes need a pull request. Force pushes and deletion are refused either way. */
  pullRequest: boolean;
  approvals: number;
  /** The names of the required checks. */
  checks: string[];
  /** If there is a merge queue, how it merges. */
  mergeQueue?: MergeMethod;
  /** Who passes all of these: `admin` for that role, or an App's login. */
  bypass: string[];
}

export interface Protection extends Rules {
  id: number;
  by: "classic" | "ruleset";
}

export interface QueueEntry {
  request: PullRequest;
  by: Caller;
  /** The head that was queued. A push takes the pull request out. */
  headOid: string;
  /** The commit that the base will move to once its checks pass, and the branch that holds it. */
  group?: MergeGroup;
}

export interface MergeGroup {
  ref: string;
  baseOid: string;
  headOid: string;
}

export type WorkflowState = "active" | "disabled_inactivity" | "disabled_manually";

export interface Repo extends Entity<"Repository"> {
  owner: Account;
  name: string;
  settings: RepoSettings;
  defaultBranch: string;
  git: GitStore;
  parent?: Repo;
  installation?: Installation;
  roles: Map<Account, Role>;
  /** By branch. */
  protections: Map<string, Protection>;
  /** The entries of every branch's merge queue, in their order. */
  queue: QueueEntry[];
  /** Lets auto-merge and the queue act on what has just changed. */
  advanceMerges(): void;
  /** By path. A workflow that is not here is active. */
  workflowStates: Map<string, WorkflowState>;
  lastNumber: number;
  /** Issues and pull requests, by number. */
  issues: Map<number, Issue>;
  /** The pull requests among them. */
  pulls: PullRequest[];
  /** Numbers that no longer hold an issue: where it went, or null if it was deleted. */
  departed: Map<number, Issue | null>;
  /** By name in lower case. */
  labels: Map<string, Label>;
  checkRuns: CheckRun[];
  /** Every text that GitHub would have searched for mentions and references. */
  texts: PublishedText[];
}

export interface Installation {
  id: number;
  account: Account;
  createdAt: number;
}

export interface Label extends Entity<"Label"> {
  repo: Repo;
  name: string;
  color: string;
  description: string | null;
  updatedAt: number;
  archived?: { at: number; by: Account };
}

export interface Post {
  author: Account;
  body: string;
  updatedAt: number;
  lastEditedAt?: number;
  editor?: Account;
  /** Every version of the body, oldest first, once it has been edited. */
  versions?: { body: string; editor: Account; at: number }[];
  reactions: Reaction[];
}

export type CloseReason = "completed" | "not_planned" | "duplicate";

/** An issue or, with `pull`, a pull request. */
export interface Issue extends Entity<"Issue" | "PullRequest">, Post {
  repo: Repo;
  number: number;
  title: string;
  state: "open" | "closed";
  stateReason: CloseReason | "reopened" | null;
  closedAt?: number;
  duplicateOf?: Issue;
  locked: boolean;
  labels: Label[];
  assignees: Account[];
  /** Its title. A milestone exists while an issue has it. */
  milestone?: string;
  comments: Comment[];
  timeline: TimelineEvent[];
  parent?: Issue;
  subIssues: Issue[];
  blockedBy: Issue[];
  blocking: Issue[];
  /** What a lagging list would know, oldest first. */
  past: IssueVersion[];
  pull?: Pull;
}

export type IssueVersion = Pick<Issue, "updatedAt" | "state" | "labels">;

export interface Pull {
  headRepo: Repo;
  head: string;
  headOid: string;
  base: string;
  /** The base's tip when the head last moved; GitHub does not keep it current either. */
  baseOid: string;
  draft: boolean;
  approvedBy: Account[];
  autoMerge?: { by: Caller; method: MergeMethod; at: number };
  merge?: { oid: string; at: number; by: Account };
}

export type PullRequest = Issue & { pull: Pull };

export interface Comment extends Entity<"IssueComment">, Post {
  issue: Issue;
  minimizedReason?: string;
}

export interface Reaction extends Entity<"Reaction"> {
  /** As REST spells it: `+1`, `eyes`. */
  content: string;
  user: Account;
}

export type TimelineKind =
  | `${"Closed" | "Reopened" | "Merged" | "HeadRefDeleted" | "RenamedTitle" | "Assigned" | "Unassigned"}Event`
  | `${"BlockedBy" | "Blocking" | "SubIssue" | "ParentIssue"}${"Added" | "Removed"}Event`;

export interface TimelineEvent extends Entity<TimelineKind> {
  actor: Account;
  stateReason?: Issue["stateReason"];
  /** The pull request or commit that closed the issue, or the commit that merged the pull request. */
  closer?: Issue | { repo: Repo; oid: string };
  titles?: { previous: string; current: string };
  assignee?: Account;
  /** The issue at the other end of the link. */
  other?: Issue;
}

export interface CheckRun extends Entity<"CheckRun"> {
  app: Account;
  name: string;
  headSha: string;
  status: string;
  conclusion: string | null;
  completedAt?: number;
  externalId: string;
  detailsUrl: string | null;
  title: string | null;
  summary: string | null;
  text: string | null;
  annotations: Record<string, unknown>[];
}

interface PublishedText {
  source: "issue" | "pull request" | "comment" | "commit";
  /** The issue's number, or the commit's id. */
  where: number | string;
  author: string;
  text: string;
}

export type Node = Account | Repo | Label | Issue | Comment | Reaction | TimelineEvent | CheckRun;

/** Whoever is acting, and what their token allows. */
export interface Caller {
  world: World;
  account: Account;
  via: "user" | "actions" | "installation" | "jwt" | "anonymous";
  /** Callers with the same budget share rate limits. */
  budget: string;
  readOnly?: boolean;
  /** The one repository of a workflow's token. */
  repo?: Repo;
  installation?: Installation;
  request?: LoggedRequest;
}
