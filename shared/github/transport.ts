import { Octokit } from "@octokit/rest";
import { failedAs, type GitHubError, type Headers, toError } from "./errors.ts";

export interface Clock {
  now(): number;
  sleep(ms: number): Promise<void>;
}

export interface Connection {
  /** A function is asked before each request, and told when the last token was turned down. */
  token: string | ((refresh: boolean) => Promise<string>);
  apiUrl?: string | undefined;
  graphqlUrl?: string | undefined;
  fetch?: typeof fetch;
  clock?: Clock;
}

export interface GraphqlReply {
  data: Record<string, unknown> | undefined;
  errors: { path: (string | number)[]; error: GitHubError }[];
}

interface RawReply {
  data?: Record<string, unknown> | null;
  errors?: { type?: string; message: string; path?: (string | number)[] }[];
}

const NO_CONTENT = 204;
const TIMEOUT_MS = 25_000;
const READ_RETRY_WAITS_MS = [250, 1000];

const systemClock: Clock = { now: Date.now, sleep: (ms) => new Promise((wake) => setTimeout(wake, ms)) };
const silent = (): void => {};

/** Fields that can lead to a project or to another repository, which the token may not read. */
const OUTWARD = ["closer", "parent", "headRef", "blockedBy", "subIssues", "pulls", "closingIssuesReferences"];

function isAbsence({ path, error }: GraphqlReply["errors"][number]): boolean {
  if (error.kind === "not-found") return path.length >= 2;
  // A whole list that is forbidden is not an empty one, so only its items count.
  const last = path.findLastIndex((part) => OUTWARD.includes(String(part)));
  const isList = !["closer", "parent", "headRef"].includes(String(path[last]));
  return error.kind === "forbidden" && last >= 0 && (!isList || path.length > last + 2);
}

/** Plain Octokit, with no retry or throttling plug-in: a write that is sent again can make a twin. */
export class Transport {
  requests = 0;
  readonly #connection: Connection;
  readonly #octokit: Octokit;
  readonly #graphqlUrl: string;
  readonly #clock: Clock;
  #skewMs = 0;
  #turnedDown = false;

  constructor(connection: Connection) {
    const baseUrl = (connection.apiUrl || "https://api.github.com").replace(/\/+$/, "");
    this.#connection = connection;
    this.#clock = connection.clock ?? systemClock;
    this.#graphqlUrl = connection.graphqlUrl || `${baseUrl.replace(/\/v3$/, "")}/graphql`;
    this.#octokit = new Octokit({
      baseUrl,
      userAgent: "stepsync",
      log: { debug: silent, info: silent, warn: silent, error: silent },
    });
  }

  /** GitHub's time, which is the one that leases and limits go by. */
  now(): number {
    return this.#clock.now() + this.#skewMs;
  }

  sleep(ms: number): Promise<void> {
    return this.#clock.sleep(ms);
  }

  async rest<T>(route: string, parameters: Record<string, unknown>): Promise<T> {
    const send = async (): Promise<T> => {
      const { data, headers, status } = await this.#send<T>(route, parameters);
      if (typeof data !== "object" && status !== NO_CONTENT) throw this.#cutShort(headers);
      return data;
    };
    return route.startsWith("GET") ? this.#retrying(send) : send();
  }

  /** Fails unless all of it was read, bar what is absent or lies elsewhere out of reach. Those are null. */
  query(query: string): Promise<Record<string, unknown>> {
    return this.#retrying(async () => {
      const { data, errors } = await this.graphql(query, {});
      const failures = errors.filter((each) => !isAbsence(each));
      const [first] = failures;
      if (!first) return data ?? {};
      first.error.message = [...new Set(failures.map(({ error }) => error.message))].join(" ");
      throw first.error;
    });
  }

  async graphql(query: string, variables: object): Promise<GraphqlReply> {
    const { data: reply, headers } = await this.#send<RawReply | string>(`POST ${this.#graphqlUrl}`, {
      data: { query, variables },
    });
    if (typeof reply !== "object" || !(reply.data || reply.errors?.length)) throw this.#cutShort(headers);
    const errors = (reply.errors ?? []).map(({ type, message, path = [] }) => ({
      path,
      error: toError({ status: 200, headers, type, message }, this.now()),
    }));
    return { data: reply.data ?? undefined, errors };
  }

  /** Octokit hands over a reply that was cut short as text, which must not pass for an empty answer. */
  #cutShort(headers: Headers): GitHubError {
    return toError({ status: 502, headers, message: "The reply was cut short." }, this.now());
  }

  async #retrying<T>(read: () => Promise<T>): Promise<T> {
    for (const waitMs of READ_RETRY_WAITS_MS) {
      try {
        return await read();
      } catch (thrown) {
        if (!failedAs(thrown, "uncertain", "unauthorized")) throw thrown;
        await this.sleep(waitMs);
      }
    }
    return read();
  }

  async #send<T>(
    route: string,
    parameters: Record<string, unknown>,
  ): Promise<{ data: T; headers: Headers; status: number }> {
    const { token, fetch } = this.#connection;
    const authorization = `Bearer ${typeof token === "string" ? token : await token(this.#turnedDown)}`;
    this.#turnedDown = false;
    this.requests++;
    try {
      const request = { fetch, signal: AbortSignal.timeout(TIMEOUT_MS) };
      const response = await this.#octokit.request(route, {
        ...parameters,
        headers: { authorization },
        request,
      });
      // The header stops at whole seconds, so only a clear difference is worth correcting.
      const skewMs = Date.parse(response.headers.date ?? "") - this.#clock.now();
      this.#skewMs = Math.abs(skewMs) > 10_000 ? skewMs : 0;
      return response;
    } catch (thrown) {
      const {
        status = 500,
        message,
        response,
      } = thrown as Error & { status?: number; response?: { headers: Headers } };
      this.#turnedDown = status === 401;
      throw toError({ status, message, headers: response?.headers ?? {} }, this.now());
    }
  }
}
