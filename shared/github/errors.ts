export type Failure =
  /** A rate limit. Nothing was done. */
  | "limit"
  /** A timeout or a server's error. A write may or may not have landed. */
  | "uncertain"
  | "unauthorized"
  | "forbidden"
  | "not-found"
  /** The branch has moved past the expected head. */
  | "stale"
  | "protected"
  | "taken"
  /** This server's schema lacks something that was asked for. */
  | "unsupported"
  | "refused";

export class GitHubError extends Error {
  readonly kind: Failure;
  /** When a limit ends, if GitHub said. */
  readonly retryAt: number | undefined;

  constructor(kind: Failure, message: string, retryAt?: number) {
    super(message);
    this.kind = kind;
    this.retryAt = retryAt;
  }
}

export const failedAs = (thrown: unknown, ...kinds: Failure[]): thrown is GitHubError =>
  thrown instanceof GitHubError && kinds.includes(thrown.kind);

export type Headers = Record<string, string | number | undefined>;

export interface Answer {
  status: number;
  headers: Headers;
  message: string;
  /** A GraphQL error's type. */
  type?: string | undefined;
}

/** GitHub gives many refusals no type of their own, and limits come with status 200, 403 or 429. */
function kindOf({ status, message, type = "" }: Answer): Failure {
  const says = (pattern: RegExp): boolean => pattern.test(`${type} ${message}`);
  if (status === 429 || says(/RATE_LIMIT|rate limit|too quickly|content creation/i)) return "limit";
  if (status >= 500 || says(/RESOURCE_LIMITS|INTERNAL|SERVICE_UNAVAILABLE|TIMEOUT|Something went wrong/))
    return "uncertain";
  if (status === 401) return "unauthorized";
  if (says(/STALE_DATA|Expected branch to point/)) return "stale";
  if (
    says(
      /RULE_VIOLATION|protected branch|rule violations|through a pull request|not authorized to push|required status check/i,
    )
  )
    return "protected";
  if (says(/already been taken|already.exists|duplicate sub-issues/i)) return "taken";
  if (
    says(
      /doesn't exist on type|Cannot query field|is not defined (on|by)|doesn't accept argument|isn't a defined input type/,
    )
  )
    return "unsupported";
  if (status === 403 || says(/FORBIDDEN|INSUFFICIENT_SCOPES|not accessible|read-only/)) return "forbidden";
  return status === 404 || status === 410 || type === "NOT_FOUND" ? "not-found" : "refused";
}

export function toError(answer: Answer, now: number): GitHubError {
  const { headers } = answer;
  const retryAt = headers["retry-after"]
    ? now + Number(headers["retry-after"]) * 1000
    : String(headers["x-ratelimit-remaining"]) === "0"
      ? Number(headers["x-ratelimit-reset"]) * 1000
      : undefined;
  return new GitHubError(kindOf(answer), `GitHub: ${answer.message}`, retryAt);
}

/** Adds the fix to the two failures that a first attempt usually meets. */
export function explained(thrown: unknown, { repo }: { repo: string }): unknown {
  if (failedAs(thrown, "unauthorized"))
    thrown.message += " Check that the token is right, and has not expired.";
  if (failedAs(thrown, "not-found"))
    thrown.message += ` Check the name ${repo}, and that the token can see it.`;
  return thrown;
}
