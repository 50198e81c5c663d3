import { type Clock, realClock } from "../clock.ts";
import { Faults } from "../faults.ts";
import type { Logs } from "../logs.ts";
import { type Features, type Limits, resolveLimits, type StandInOptions } from "../options.ts";
import { Webhooks } from "../webhooks/deliveries.ts";
import type { Account, Installation, Node, Repo } from "./types.ts";

const nodePrefixes: Partial<Record<Node["kind"], string>> = {
  User: "U",
  Bot: "BOT",
  Organization: "O",
  Repository: "R",
  Label: "LA",
  Issue: "I",
  PullRequest: "PR",
  IssueComment: "IC",
  Reaction: "REA",
  CheckRun: "CR",
};

/** Everything that one stand-in knows. */
export class World {
  url = "http://stand-in.invalid";
  readonly clock: Clock;
  readonly limits: Limits;
  readonly features: Features;
  readonly app: { id: number; slug: string; privateKey?: string };
  readonly faults: Faults;
  readonly webhooks: Webhooks;
  readonly logs: Logs = { requests: [], writes: [], brokenLimits: [], complaints: [] };
  readonly repos: Repo[] = [];
  /** By `owner/name` in lower case, former names included. */
  readonly repoNames = new Map<string, Repo>();
  readonly installations: Installation[] = [];
  readonly installationTokens = new Map<string, { installation: Installation; expiresAt: number }>();
  /** By login in lower case. */
  readonly accounts = new Map<string, Account>();
  readonly nodes = new Map<string, Node>();
  /** The commits that GitHub made and signed itself. */
  readonly signedCommits = new Set<string>();
  /** When each node or commit that a fault hides can be read, by its id. */
  readonly readableAt = new Map<string, number>();
  private lastId = 1000;

  constructor(options: StandInOptions) {
    this.clock = options.clock ?? realClock;
    this.limits = resolveLimits(options.limits);
    this.features = { subIssues: true, dependencies: true, ...options.features };
    this.app = { id: 1, slug: "stepsync", ...options.app };
    this.faults = new Faults(options.seed ?? 1, options.faults ?? {});
    this.webhooks = new Webhooks(this.faults, options.webhook ?? {});
  }

  nextId(): number {
    return ++this.lastId;
  }

  /** Gives a new entity its ids and its time of birth. */
  add<Made extends Node>(fields: Omit<Made, "id" | "nodeId" | "createdAt">): Made {
    // As on GitHub, the ids of issues and comments have outgrown GraphQL's 32-bit Int.
    const id = this.nextId() + (/^(Issue|PullRequest)/.test(fields.kind) ? 3_000_000_000 : 0);
    const nodeId = nodeIdOf(fields.kind, id);
    const node = { ...fields, id, nodeId, createdAt: this.clock.now() } as Made;
    this.nodes.set(nodeId, node);
    this.noteBirth(fields.kind, nodeId);
    return node;
  }

  noteBirth(kind: string, id: string): void {
    const { kinds, ms } = this.faults.unreadable;
    if (kinds.includes(kind) && this.faults.strike("new-unreadable"))
      this.readableAt.set(id, this.clock.now() + ms);
  }

  byId<Found extends Node>(kind: Found["kind"], id: number): Found | undefined {
    return this.nodes.get(nodeIdOf(kind, id)) as Found | undefined;
  }

  /** The account with this login, made on first use. */
  account(login: string, kind: Account["kind"] = login.endsWith("[bot]") ? "Bot" : "User"): Account {
    const account =
      this.accounts.get(login.toLowerCase()) ?? this.add<Account>({ kind, login, role: "none" });
    this.accounts.set(login.toLowerCase(), account);
    return account;
  }
}

const nodeIdOf = (kind: Node["kind"], id: number): string =>
  `${nodePrefixes[kind] ?? "EV"}_${Buffer.from(String(id)).toString("base64url")}`;
