import type { Clock } from "./clock.ts";
import type { FaultRates } from "./faults.ts";

/** Limits on how often a client may call. */
const rates = {
  actionsPerHour: 1000,
  userPerHour: 5000,
  installationPerHour: 5000,
  anonymousPerHour: 60,
  contentPerMinute: 80,
  contentPerHour: 500,
  restPointsPerMinute: 900,
  graphqlPointsPerMinute: 2000,
  concurrentRequests: 100,
};

const sizes = {
  subIssues: 100,
  subIssueLevels: 8,
  links: 50,
  titleLength: 256,
  bodyLength: 65_536,
  labelNameLength: 50,
  labelDescriptionLength: 100,
  blobTextBytes: 512_000,
  inlineContentBytes: 1024 * 1024,
  folderEntries: 1000,
  treeEntries: 100_000,
  treeBytes: 7 * 1024 * 1024,
  compareFiles: 300,
  pullFiles: 3000,
  graphqlNodes: 500_000,
};

export type Limits = typeof rates & typeof sizes;

export function resolveLimits(limits: Partial<Limits> | false | undefined): Limits {
  if (limits !== false) return { ...rates, ...sizes, ...limits };
  const lifted = Object.fromEntries(Object.keys(rates).map((name) => [name, 1e9]));
  return { ...rates, ...sizes, ...lifted };
}

/** A file's new content, or null to delete it. */
export type Files = Record<string, string | Buffer | null>;

/** By default a repository is public, has no labels, and has the App installed. Each owner is one installation. */
export interface RepoOptions {
  /** A real git repository, not shallow. A commit through the API updates its work tree too. Default: git lives in memory. */
  git?: string;
  /** The first commit of an in-memory repository. `{}` leaves it with no commit. Default: a README. */
  files?: Files;
  private?: boolean;
  /** Whether the App is installed from the start. Default: true. */
  installed?: boolean;
}

export interface Features {
  subIssues: boolean;
  dependencies: boolean;
}

export interface StandInOptions extends RepoOptions {
  /** The first repository. Default: `acme/shop`. */
  repo?: string;
  clock?: Clock;
  /** Other thresholds, or false to lift the rate limits. Limits on size stay. */
  limits?: Partial<Limits> | false;
  latencyMs?: number;
  /** Check REST requests and replies against the OpenAPI description. Default: true. */
  openapi?: boolean;
  /** Switch either off to act as an older GitHub Enterprise Server. */
  features?: Partial<Features>;
  /** With `privateKey`, the App's JWTs must be signed by it and issued by `id`. */
  app?: { id?: number; slug?: string; privateKey?: string };
  /** With `url`, events are delivered as they happen. */
  webhook?: { url?: string; secret?: string };
  seed?: number;
  faults?: FaultRates;
}
