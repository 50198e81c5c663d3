import type { StruckKind } from "./faults.ts";

export interface LoggedRequest {
  at: number;
  method: string;
  path: string;
  token?: string;
  /** The login, once the token is accepted. */
  actor?: string;
  /** REST: the OpenAPI operation id. GraphQL: the top-level fields, one for each alias. */
  operations: string[];
  isWrite: boolean;
  query?: string;
  variables?: Record<string, unknown>;
  /** Unset until it is answered, and if the connection was reset. */
  status?: number;
  fault?: StruckKind;
}

/** One mutation or REST write that a client attempted. */
export interface LoggedWrite {
  at: number;
  actor: string;
  /** The mutation's name, or the OpenAPI operation id. */
  name: string;
  repo?: string;
  /** The issue or pull request written to; for a sub-issue link, the parent. */
  issue?: number;
  input: unknown;
  /** GitHub's message, if it did not accept the write. */
  refused?: string;
}

interface BrokenLimit {
  at: number;
  actor: string;
  limit: string;
  message: string;
}

export interface Logs {
  requests: LoggedRequest[];
  writes: LoggedWrite[];
  /** Each rate, size or page limit that a client broke. An injected limit is not the client's doing. */
  brokenLimits: BrokenLimit[];
  /** What a client asked for that the stand-in lacks, and calls that depart from the OpenAPI description. */
  complaints: string[];
}
