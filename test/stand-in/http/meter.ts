import type { Refusal } from "../model/refusal.ts";
import type { Caller } from "../model/types.ts";
import type { World } from "../model/world.ts";
import { contentLimit, primaryLimit, secondaryLimit } from "./rate-refusals.ts";

const MINUTE_MS = 60_000;
const HOUR_MS = 3_600_000;

export type Api = "core" | "graphql";

const hourlyLimit = {
  user: "userPerHour",
  jwt: "installationPerHour",
  installation: "installationPerHour",
  actions: "actionsPerHour",
  anonymous: "anonymousPerHour",
} as const;

/** Points spent in the last `spanMs`. */
class SlidingWindow {
  private readonly times: number[] = [];
  private start = 0;
  private readonly spanMs: number;

  constructor(spanMs: number) {
    this.spanMs = spanMs;
  }

  spent(now: number): number {
    while ((this.times[this.start] ?? now) <= now - this.spanMs) this.start++;
    return this.times.length - this.start;
  }

  spend(now: number, points = 1): void {
    for (let point = 0; point < points; point++) this.times.push(now);
  }
}

/** The rate limits of one budget: a user, an installation, or a repository's workflows. */
export class Meter {
  inFlight = 0;
  private readonly world: World;
  private readonly limitName: (typeof hourlyLimit)[Caller["via"]];
  private readonly pools = { core: { used: 0, resetAt: 0 }, graphql: { used: 0, resetAt: 0 } };
  private readonly points = { core: new SlidingWindow(MINUTE_MS), graphql: new SlidingWindow(MINUTE_MS) };
  private readonly content = {
    contentPerMinute: new SlidingWindow(MINUTE_MS),
    contentPerHour: new SlidingWindow(HOUR_MS),
  };
  /** Injected limits. They last a while, as real ones do, but are not the client's doing. */
  private readonly blocks = new Map<
    Api | "all" | "content",
    { until: number; refusal: (api: Api) => Refusal }
  >();

  constructor({ world, via }: Caller) {
    this.world = world;
    this.limitName = hourlyLimit[via];
  }

  status(api: Api): { limit: number; used: number; remaining: number; reset: number } {
    const pool = this.pools[api];
    const now = this.world.clock.now();
    if (now >= pool.resetAt)
      Object.assign(pool, { used: 0, resetAt: (Math.floor(now / 1000) + 3600) * 1000 });
    const limit = this.world.limits[this.limitName];
    const blockedUntil = this.activeBlock(api)?.until;
    const used = blockedUntil ? limit : pool.used;
    return { limit, used, remaining: limit - used, reset: Math.ceil((blockedUntil ?? pool.resetAt) / 1000) };
  }

  headers(api: Api): Record<string, string> {
    const fields = Object.entries({ ...this.status(api), resource: api });
    return Object.fromEntries(fields.map(([name, value]) => [`x-ratelimit-${name}`, String(value)]));
  }

  /** Charges for a request, or refuses it. */
  admit(api: Api, cost: number, isWrite: boolean): void {
    const { limits, clock } = this.world;
    const block = this.activeBlock(api) ?? this.activeBlock("all");
    if (block) throw block.refusal(api);
    if (this.status(api).remaining < cost) {
      this.pools[api].used = limits[this.limitName];
      throw primaryLimit(api, "403", this.limitName);
    }
    if (this.inFlight > limits.concurrentRequests) throw secondaryLimit(api, "403", 0, "concurrentRequests");
    const perMinute = api === "core" ? "restPointsPerMinute" : "graphqlPointsPerMinute";
    const points = isWrite ? 5 : 1;
    if (this.points[api].spent(clock.now()) + points > limits[perMinute]) {
      throw secondaryLimit(api, "403-retry-after", MINUTE_MS, perMinute);
    }
    this.points[api].spend(clock.now(), points);
    this.pools[api].used += cost;
  }

  /** Charges for one mutation or REST write, or refuses it. */
  admitContent(api: Api): void {
    const now = this.world.clock.now();
    const block = this.activeBlock("content");
    if (block) throw block.refusal(api);
    for (const name of ["contentPerMinute", "contentPerHour"] as const) {
      if (this.content[name].spent(now) >= this.world.limits[name])
        throw contentLimit(api, "too-quickly", name);
    }
    for (const window of Object.values(this.content)) window.spend(now);
  }

  /** Lets faults begin a block. */
  tempt(api: Api, { request }: Caller): void {
    const { faults, clock } = this.world;
    const until = clock.now() + faults.blockMs;
    const primary = faults.strike("primary-limit", request);
    if (primary) this.blocks.set(api, { until, refusal: () => primaryLimit(api, primary.shape) });
    const secondary = faults.strike("secondary-limit", request);
    if (secondary) {
      this.blocks.set("all", {
        until,
        refusal: (asked) => secondaryLimit(asked, secondary.shape, until - clock.now()),
      });
    }
    const content = request?.isWrite && faults.strike("content-limit", request);
    if (content)
      this.blocks.set("content", { until, refusal: (asked) => contentLimit(asked, content.shape) });
  }

  private activeBlock(scope: Api | "all" | "content") {
    const block = this.blocks.get(scope);
    return block && block.until > this.world.clock.now() ? block : undefined;
  }
}
