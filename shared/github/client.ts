import { Budget } from "./budget.ts";
import { failedAs } from "./errors.ts";
import { type Connection, Transport } from "./transport.ts";

export interface GitHubOptions extends Connection {
  /** `owner/name` */
  repo: string;
  /** Share one between clients that write as the same account. */
  budget?: Budget;
  /** The App whose token this is, if it is known. */
  appId?: number | undefined;
}

export type Nodes<Node> = { nodes: (Node | null)[] };

export interface Page<Node> extends Nodes<Node> {
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

interface Read {
  field: string;
  weight: number;
  resolve(value: unknown): void;
  reject(reason: unknown): void;
}

type Answers = { viewer: { login: string }; repository: Record<string, unknown> };

/** About this many issues can be read well within GitHub's ten seconds a query. */
const MAX_WEIGHT = 250;
const MIN_WEIGHT = 4;
/** A query that fails after this long has run out of time. A quicker failure may be chance. */
const SLOW_MS = 8000;
const MAX_PARALLEL_READS = 4;

/** What older Enterprise Servers lack, by the names that their refusals mention. */
const FEATURES = {
  subIssues: /subIssue|\bparent(IssueId)?\b/i,
  dependencies: /blockedBy/i,
  stateInput: /stateInput/,
  closingPulls: /closedByPullRequestsReferences/,
};

export const PAGE_INFO = "pageInfo { hasNextPage endCursor }";

/** Text as a GraphQL string. JSON's escapes are GraphQL's too. */
export const literal = (value: string | string[] | null): string => JSON.stringify(value);

export const nodesOf = <Node>(page: Nodes<Node> | null | undefined): Node[] =>
  page?.nodes.filter((node) => node !== null) ?? [];

/** One repository on GitHub, for the length of one run. */
export class GitHub extends Transport {
  readonly repo: string;
  /** The repository, as Octokit's REST methods take it. */
  readonly at: { owner: string; repo: string };
  readonly budget: Budget;
  /** Whether the budget knows of every earlier run's writes, as the App's does. A workflow starts with none. */
  readonly keepsCount: boolean;
  readonly appId: number | undefined;
  readonly isEnterpriseServer: boolean;
  readonly features = { subIssues: true, dependencies: true, stateInput: true, closingPulls: true };
  /** The token's login without `[bot]`, once something has been read. */
  viewer = "";
  viewerIsBot = false;
  #waiting: Read[] = [];
  /** Halved when GitHub times out on a query, so that the next try asks for less at a time. */
  #maxWeight = MAX_WEIGHT;
  #lastQueryFailed = false;
  readonly #remembered = new Map<string, Promise<unknown>>();

  constructor(options: GitHubOptions) {
    super(options);
    this.repo = options.repo;
    const [owner = "", repo = ""] = options.repo.split("/");
    this.at = { owner, repo };
    this.appId = options.appId;
    this.isEnterpriseServer = /\/api\/v3\/?$/.test(options.apiUrl ?? "");
    this.budget = options.budget ?? new Budget();
    this.keepsCount = options.budget !== undefined;
  }

  /**
   * Reads one field of the repository. Reads that are asked for together travel together.
   * A query costs a point for each hundred lists that it could fetch, and at least one. So a list within
   * a list costs as many as the outer page could hold, however few there are, and its own size is free.
   */
  read<T>(field: string, weight = 1): Promise<T> {
    return new Promise((resolve, reject) => {
      // The next tick after a promise comes once every promise that can go on has done so.
      if (this.#waiting.length === 0)
        void Promise.resolve().then(() => process.nextTick(() => void this.#flush()));
      this.#waiting.push({ field, weight, resolve: resolve as Read["resolve"], reject });
    });
  }

  /** How many issues or comments to ask for in one page: `wanted`, unless queries have timed out. */
  pageSize(wanted: number): number {
    return Math.min(wanted, this.#maxWeight);
  }

  /** Reads a list to its end, or until `enough` says so of what has been read. */
  async readAll<Node>(
    page: (after: string, read: number) => Promise<Page<Node> | undefined>,
    enough?: (nodes: Node[]) => boolean,
  ): Promise<Node[]> {
    const all: Node[] = [];
    for (let cursor: string | null = null; ; ) {
      const current: Page<Node> | undefined = await page(`after: ${literal(cursor)}`, all.length);
      all.push(...nodesOf(current));
      if (!current?.pageInfo.hasNextPage || enough?.(all)) return all;
      cursor = current.pageInfo.endCursor;
    }
  }

  /** Keeps an answer for the rest of the run. Neither a failure is kept nor `null`, since what is missing may only be new. */
  remember<T>(key: string, ask: () => Promise<T>): Promise<T> {
    const answer = (this.#remembered.get(key) as Promise<T> | undefined) ?? ask();
    this.#remembered.set(key, answer);
    const forget = (): boolean => this.#remembered.delete(key);
    answer.then((value) => value === null && forget(), forget);
    return answer;
  }

  /** If the failure names a feature that this server lacks, later requests do without it. */
  adaptTo(thrown: unknown): void {
    if (!failedAs(thrown, "unsupported")) return;
    for (const name of Object.keys(FEATURES) as (keyof typeof FEATURES)[]) {
      if (FEATURES[name].test(thrown.message)) this.features[name] = false;
    }
  }

  async #flush(): Promise<void> {
    const batches: Read[][] = [];
    let weight = Number.POSITIVE_INFINITY;
    for (const read of this.#waiting.splice(0)) {
      weight += read.weight;
      if (weight > this.#maxWeight) {
        batches.push([]);
        weight = read.weight;
      }
      batches.at(-1)?.push(read);
    }
    const answerNext = async (): Promise<void> => {
      const batch = batches.shift() ?? [];
      await this.#answer(batch).catch((thrown: unknown) => {
        // The caller will start afresh, so what has not been sent yet would be wasted.
        for (const { reject } of [batch, ...batches.splice(0)].flat()) reject(thrown);
      });
    };
    const work = async (): Promise<void> => {
      while (batches.length > 0) await answerNext();
    };
    // While GitHub is failing, one query is enough to learn that.
    if (this.#lastQueryFailed) await answerNext();
    for (let lane = 0; lane < MAX_PARALLEL_READS; lane++) void work();
  }

  async #answer(reads: Read[]): Promise<void> {
    const { owner, repo } = this.at;
    const fields = [...new Set(reads.map(({ field }) => field))];
    const aliases = new Map(fields.map((field, index) => [field, `f${index}`]));
    const selection = [...aliases].map(([field, alias]) => `${alias}: ${field}`).join("\n");
    const [sentAt, allowed] = [this.now(), this.#maxWeight];
    try {
      const { viewer, repository } = await this.query<Answers>(
        `{ viewer { login } repository(owner: ${literal(owner)}, name: ${literal(repo)}) { ${selection} } }`,
      );
      this.#lastQueryFailed = false;
      this.viewer = viewer.login.replace(/\[bot\]$/, "");
      this.viewerIsBot = this.viewer !== viewer.login;
      for (const { field, resolve } of reads) resolve(repository[aliases.get(field) ?? ""]);
    } catch (thrown) {
      this.#lastQueryFailed = true;
      this.adaptTo(thrown);
      if (failedAs(thrown, "uncertain")) {
        const asked = reads.reduce((sum, { weight }) => sum + weight, 0);
        const tooMuch = this.now() - sentAt > SLOW_MS ? Math.min(asked, allowed) : allowed;
        this.#maxWeight = Math.max(MIN_WEIGHT, Math.min(this.#maxWeight, Math.floor(tooMuch / 2)));
      }
      throw thrown;
    }
  }
}
