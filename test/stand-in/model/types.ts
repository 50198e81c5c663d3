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
}

export interface Repo extends Entity<"Repository"> {
  owner: Account;
  name: string;
  settings: RepoSettings;
  defaultBranch: string;
  git: GitStore;
  parent?: Repo;
  installation?: Installation;
  roles: Map<Account, Role>;
  /** By branch. Either kind requires a pull request. */
  protections: Map<string, "classic" | "ruleset">;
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
  comments: Comment[];
  stateEvents: StateEvent[];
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
  merge?: { oid: string; at: number; by: Account };
}

export type PullRequest = Issue & { pull: Pull };

export interface Comment extends Entity<"IssueComment">, Post {
  issue: Issue;
}

export interface Reaction extends Entity<"Reaction"> {
  /** As REST spells it: `+1`, `eyes`. */
  content: string;
  user: Account;
}

export interface StateEvent extends Entity<"ClosedEvent" | "ReopenedEvent"> {
  actor: Account;
  stateReason: Issue["stateReason"];
  /** The pull request or commit that closed the issue. */
  closer?: Issue | { repo: Repo; oid: string };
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

export type Node = Account | Repo | Label | Issue | Comment | Reaction | StateEvent | CheckRun;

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
