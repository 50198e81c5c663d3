import { Octokit } from "@octokit/rest";
import { GitHubError, type Headers, toError } from "./errors.ts";

export interface Clock {
  now(): number;
  sleep(ms: number): Promise<void>;
}

export interface Connection {
  /**
   * A function is asked before each request, and told when the last token was turned down.
   * An object is one of Octokit's own ways to authenticate, whose hook signs each request.
   */
  token: string | ((refresh: boolean) => Promise<string>) | { hook: unknown };
  apiUrl?: string | undefined;
  graphqlUrl?: string | undefined;
  fetch?: typeof fetch | undefined;
  clock?: Clock;
  /** Is shown each reply's headers, GitHub's time, and the failure, which GraphQL can give with status 200. */
  onReply?(headers: Headers, now: number, failure?: GitHubError): void;
}

export interface GraphqlReply {
  data: Record<string, unknown> | undefined;
  errors: { path: (string | number)[]; error: GitHubError }[];
}

interface RawReply {
  data?: Record<string, unknown> | null;
  errors?: { type?: string; message: string; path?: (string | number)[]; extensions?: { code?: string } }[];
}

interface Reply {
  status: number;
  headers: Headers;
  data: unknown;
}

type RequestFailure = Error & { status?: number; response?: Reply };

const NO_CONTENT = 204;
const TIMEOUT_MS = 25_000;

const systemClock: Clock = { now: Date.now, sleep: (ms) => new Promise((wake) => setTimeout(wake, ms)) };
const silent = (): void => {};
const cutShort = (): GitHubError => new GitHubError("uncertain", "GitHub: The reply was cut short.");

/** Fields that can lead to a project or to another repository, which the token may not read. */
const OUTWARD_LISTS = ["blockedBy", "subIssues", "pulls", "closingIssuesReferences"];
const OUTWARD = [...OUTWARD_LISTS, "closer", "parent", "headRef", "other"];

function isAbsence({ path, error }: GraphqlReply["errors"][number]): boolean {
  if (error.kind === "not-found") return path.length >= 2;
  // A whole list that is forbidden is not an empty one, so only its items count.
  const last = path.findLastIndex((part) => OUTWARD.includes(String(part)));
  const isList = OUTWARD_LISTS.includes(String(path[last]));
  return error.kind === "forbidden" && last >= 0 && (!isList || path.length > last + 2);
}

/**
 * Plain Octokit, whose failures are `GitHubError`s. It sends each request once, since a write that is
 * sent again can make a twin. Trying again is the engine's job, which looks before it writes.
 */
export class Transport {
  requests = 0;
  readonly octokit: Octokit;
  readonly #connection: Connection;
  readonly #graphqlUrl: string;
  readonly #clock: Clock;
  #skewMs = 0;
  #turnedDown = false;

  constructor(connection: Connection) {
    const baseUrl = (connection.apiUrl || "https://api.github.com").replace(/\/+$/, "");
    this.#connection = connection;
    this.#clock = connection.clock ?? systemClock;
    this.#graphqlUrl = connection.graphqlUrl || `${baseUrl.replace(/\/v3$/, "")}/graphql`;
    const { token, fetch } = connection;
    this.octokit = new Octokit({
      ...(typeof token === "object" && { authStrategy: () => token }),
      baseUrl,
      userAgent: "stepsync",
      log: { debug: silent, info: silent, warn: silent, error: silent },
    });
    this.octokit.hook.wrap("request", async (request, options) => {
      if (typeof token !== "object")
        options.headers.authorization = `Bearer ${typeof token === "string" ? token : await token(this.#turnedDown)}`;
      options.request = { fetch, signal: AbortSignal.timeout(TIMEOUT_MS) };
      return this.#send(async () => request(options));
    });
  }

  /** GitHub's time, which is the one that leases and limits go by. */
  now(): number {
    return this.#clock.now() + this.#skewMs;
  }

  sleep(ms: number): Promise<void> {
    return this.#clock.sleep(ms);
  }

  /** Fails unless all of it was read, bar what is absent or lies elsewhere out of reach. Those are null. */
  async query<Data>(query: string): Promise<Data> {
    const { data, errors } = await this.graphql(query, {});
    const failures = errors.filter((each) => !isAbsence(each));
    const [first] = failures;
    if (!first) return (data ?? {}) as Data;
    first.error.message = [...new Set(failures.map(({ error }) => error.message))].join(" ");
    throw first.error;
  }

  async graphql(query: string, variables: object): Promise<GraphqlReply> {
    const response = await this.octokit.request(`POST ${this.#graphqlUrl}`, { data: { query, variables } });
    const { data, errors }: RawReply = response.data;
    if (!data && !errors?.length) throw cutShort();
    const { headers } = response;
    const failures = (errors ?? []).map(({ type, message, path = [], extensions }) => ({
      path,
      error: toError({ status: 200, headers, type, code: extensions?.code, message }, this.now()),
    }));
    for (const { error } of failures) this.#connection.onReply?.(headers, this.now(), error);
    return { data: data ?? undefined, errors: failures };
  }

  async #send<Sent extends Reply>(request: () => Promise<Sent>): Promise<Sent> {
    this.#turnedDown = false;
    this.requests++;
    const reply = await request().catch(({ status = 500, message, response }: RequestFailure) => {
      this.#turnedDown ||= status === 401;
      const headers = response?.headers ?? {};
      this.#noteTime(headers);
      const failure = toError({ status, message, headers }, this.now());
      this.#connection.onReply?.(headers, this.now(), failure);
      throw failure;
    });
    this.#noteTime(reply.headers);
    this.#connection.onReply?.(reply.headers, this.now());
    // Octokit hands over a reply that was cut short as text, which must not pass for an empty answer.
    if (typeof reply.data !== "object" && reply.status !== NO_CONTENT) throw cutShort();
    return reply;
  }

  /** The header stops at whole seconds, so only a clear difference is worth correcting. */
  #noteTime({ date }: Headers): void {
    if (date === undefined) return;
    const skewMs = Date.parse(String(date)) - this.#clock.now();
    this.#skewMs = Math.abs(skewMs) > 10_000 ? skewMs : 0;
  }
}
