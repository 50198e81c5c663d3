import type { LoggedRequest } from "./logs.ts";

/** Each fault, and the shapes in which GitHub has been seen or is documented to show it. */
const shapes = {
  // The write lands, but its answer does not arrive.
  "lost-reply": ["502", "504", "reset"],
  // Nothing lands.
  "server-error": ["500", "502", "503", "something-went-wrong"],
  // Only the first mutations of a request land.
  "partial-batch": ["502", "resource-limits"],
  "failed-read": ["502", "401"],
  // An installation token stays dead; other tokens work again.
  "expired-token": ["401"],
  // Each limit lasts `blockMs`. In GraphQL, the primary one comes with status 200.
  "primary-limit": ["403", "429"],
  "secondary-limit": ["403", "429", "403-retry-after", "429-retry-after", "200"],
  "content-limit": ["403", "too-quickly"],
  // An unfiltered, or label-filtered, list is `lagMs` behind. Reads by number and sub-issue lists are right.
  "list-lag": ["stale"],
  "label-lag": ["stale"],
  // Neither reads nor writes find a new object at first: see `unreadable`.
  "new-unreadable": ["not-found"],
  // A closing keyword acts `closingMs` after the push, instead of at once.
  "late-closing": ["late"],
  // One read of `mergeable` finds it not yet worked out.
  "mergeable-unknown": ["unknown"],
  // Creating an issue under a parent that refuses it leaves the issue behind.
  "refused-parent-keeps-issue": ["kept"],
  // These three strike when a test calls `webhooks.take` or `webhooks.flush`.
  "webhook-dropped": ["dropped"],
  "webhook-doubled": ["doubled"],
  "webhook-reordered": ["reordered"],
} as const;

export type FaultKind = keyof typeof shapes;
export type Shape<Kind extends FaultKind> = (typeof shapes)[Kind][number];
/** The chance, from 0 to 1, that a fault strikes where it can. */
export type FaultRates = Partial<Record<FaultKind, number>>;

interface Script<Kind extends FaultKind> {
  /** A mutation or operation name, a pattern for `METHOD /path` and the query's text, or a test. */
  match?: string | RegExp | ((request: LoggedRequest) => boolean);
  /** Default: the seed picks one. */
  shape?: Shape<Kind>;
  times?: number;
  /** For `partial-batch`: how many mutations land. */
  after?: number;
}

export interface Strike<Kind extends FaultKind> {
  shape: Shape<Kind>;
  after?: number;
}

/** A GraphQL request above either size times out every time, and nothing in it lands. */
interface Timeouts {
  aliases?: number;
  /** As GitHub counts them: as if every page were full. */
  nodes?: number;
  shape?: "502" | "504" | "200";
  /** How long the answer takes. On GitHub that is 10 s. */
  takesMs?: number;
}

/** A fault that struck: by chance, by script, or because of a size or an age. */
export type StruckKind = FaultKind | "query-timeout";

/** Makes GitHub fail, at random by `rates` or on cue with `next`. `struck` lists what happened. */
export class Faults {
  rates: FaultRates;
  timeouts: Timeouts | undefined;
  /** How far behind a lagging list is. */
  lagMs = 60_000;
  /** Which new objects `new-unreadable` hides, and for how long. */
  unreadable = { kinds: ["PullRequest", "Issue", "IssueComment", "Label", "Commit"], ms: 2000 };
  /** How long after a merge or push `late-closing` closes an issue. */
  closingMs = 2000;
  /** How long an injected rate limit lasts. */
  blockMs = 60_000;
  readonly struck: { kind: StruckKind; shape: string; request?: LoggedRequest }[] = [];
  private scripts: (Script<FaultKind> & { kind: FaultKind; times: number })[] = [];
  private state: number;

  constructor(seed: number, rates: FaultRates) {
    this.state = seed;
    this.rates = { ...rates };
  }

  /** Strikes the next matching request on which this fault can happen. */
  next<Kind extends FaultKind>(kind: Kind, script: Script<Kind> = {}): void {
    this.scripts.push({ times: 1, ...script, kind });
  }

  /** No new fault strikes. A rate limit that has begun runs its course. */
  stop(): void {
    this.rates = {};
    this.scripts = [];
    this.timeouts = undefined;
  }

  strike<Kind extends FaultKind>(kind: Kind, request?: LoggedRequest): Strike<Kind> | undefined {
    const script = this.scripts.find((s) => s.kind === kind && s.times > 0 && matches(s, request));
    const rate = this.rates[kind];
    if (script) script.times--;
    else if (!rate || this.random() >= rate) return undefined;
    const shape = (script?.shape ?? shapes[kind][this.below(shapes[kind].length)]) as Shape<Kind>;
    this.record(kind, shape, request);
    return { shape, after: script?.after };
  }

  record(kind: StruckKind, shape: string, request?: LoggedRequest): void {
    this.struck.push({ kind, shape, request });
    if (request) request.fault = kind;
  }

  below(bound: number): number {
    return Math.floor(this.random() * bound);
  }

  /** A counter through MurmurHash3's finaliser, so that neighbouring seeds give unrelated runs. */
  private random(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }
}

function matches({ match }: Script<FaultKind>, request: LoggedRequest | undefined): boolean {
  if (match === undefined) return true;
  if (!request) return false;
  if (typeof match === "function") return match(request);
  if (typeof match === "string") return request.operations.includes(match);
  return match.test(`${request.method} ${request.path}\n${request.query ?? ""}`);
}
