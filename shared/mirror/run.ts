import type { GitHub } from "../github/client.ts";
import type { Write } from "../github/writes.ts";
import { recentCommits } from "./commands/commit.ts";
import { type Announced, findRequests, type Request, readThreads } from "./commands/requests.ts";
import type { Mirror } from "./diff/mirror.ts";
import { locate, type Observation, observe, Unavailable } from "./observe/observe.ts";
import { newHolder } from "./write/lease.ts";
import { type Journal, openJournal } from "./write/writer.ts";

export interface RunOptions {
  /** Comments that events have told of. */
  announced?: Announced[];
  /** Look for unanswered commands in every thread of the last week, not only the busiest. */
  thorough?: boolean;
  dryRun?: boolean;
}

export interface Look {
  seen: Observation;
  mirror: Mirror;
  requests: Request[];
}

/** What the passes of one run share. */
export class Run {
  readonly github: GitHub;
  readonly holder = newHolder();
  readonly journal: Journal;
  /** Pull requests whose branches commands have moved. */
  readonly pulls = new Set<number>();
  /** The first and the latest look. */
  first: Mirror | undefined;
  latest: Omit<Look, "requests"> | undefined;
  readonly #announced: Announced[];
  readonly #thorough: boolean;
  readonly #acknowledged = new Set<string>();

  constructor(github: GitHub, { announced = [], thorough = false, dryRun = false }: RunOptions) {
    this.github = github;
    this.journal = openJournal(dryRun);
    this.#announced = announced;
    this.#thorough = thorough;
  }

  /** People's commands that events have told of, until a look has shown whether they are still to be answered. */
  get expected(): Announced[] {
    return this.latest ? [] : this.#announced.filter(({ comment }) => !comment.author.isBot);
  }

  async look(lease: "held" | "not held"): Promise<Look> {
    const [github, announced] = [this.github, this.#announced];
    const [seen, threads] = await Promise.all([
      observe(github, (head) =>
        Promise.all(announced.map(({ comment }) => recentCommits(github, head, comment.createdAt))),
      ),
      readThreads(github, announced, this.#thorough),
    ]);
    const { name, isArchived, hasIssues } = seen.repository;
    if (isArchived) throw new Unavailable(`${name} is archived, so nothing is mirrored.`);
    if (!hasIssues) throw new Unavailable(`${name} has its issues turned off, so nothing is mirrored.`);
    // Without the lease a search only settles whether there is work, and an absent step is work already.
    const mirror = await locate(github, seen, (kind) => lease === "held" || kind === "plan");
    this.first ??= mirror;
    this.latest = { seen, mirror };
    return { seen, mirror, requests: await findRequests(github, seen, mirror, threads, announced) };
  }

  /** Pairs the plans with their issues again, after this run's own commits. */
  async relocate(seen: Observation): Promise<Mirror> {
    const mirror = await locate(this.github, seen, () => true);
    this.latest = { seen, mirror };
    return mirror;
  }

  /** The reaction to a comment, unless this run has given it. */
  acknowledge(comment: string): Write[] {
    if (this.#acknowledged.has(comment)) return [];
    this.#acknowledged.add(comment);
    return [{ kind: "react", comment }];
  }
}
