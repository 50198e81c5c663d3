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

/** For `catch`: these failures become `undefined`, and any other is thrown on. */
export const ignoring =
  (...kinds: Failure[]) =>
  (thrown: unknown): undefined => {
    if (!failedAs(thrown, ...kinds)) throw thrown;
  };

export type Headers = Record<string, string | number | undefined>;

export interface Answer {
  status: number;
  headers: Headers;
  message: string;
  /** A GraphQL error's type. */
  type?: string | undefined;
  /** What an error in the GraphQL document itself has in place of a type. */
  code?: string | undefined;
}

/** The statuses, and GraphQL types and codes, that leave no doubt. */
const DECISIVE: Record<string, Failure> = {
  401: "unauthorized",
  404: "not-found",
  410: "not-found",
  429: "limit",
  RATE_LIMIT: "limit",
  RATE_LIMITED: "limit",
  INTERNAL: "uncertain",
  RESOURCE_LIMITS_EXCEEDED: "uncertain",
  SERVICE_UNAVAILABLE: "uncertain",
  TIMEOUT: "uncertain",
  STALE_DATA: "stale",
  BRANCH_PROTECTION_RULE_VIOLATION: "protected",
  REPOSITORY_RULE_VIOLATION: "protected",
  INSUFFICIENT_SCOPES: "forbidden",
  NOT_FOUND: "not-found",
  argumentNotAccepted: "unsupported",
  undefinedField: "unsupported",
  variableRequiresValidType: "unsupported",
};

/** Names from the schema are quoted in these, so they are matched whole, from the message's start. */
const LACKING =
  /^(\w+ '\w+' doesn't (exist on type|accept argument)|Cannot query field|\w+ isn't a defined input type|Variable \$\w+ .*\(Field is not defined on)/;

/** Each phrase has a space in it, which no branch's name has. */
const PHRASES = {
  protected:
    /protected branch|rule violations|through a pull request|not authorized to push|required status check/i,
  limit: /rate limit|content creation|too quickly/i,
  uncertain: /^(Something went wrong|Timeout on)/i,
  stale: /^Expected branch to point/,
  taken: /already been taken|already exists|duplicate sub-issues/i,
  forbidden: /not accessible by|is read-only/,
};

/** Where GitHub's and Node's messages repeat what a user wrote, they put it in quotes. */
export const withoutQuoted = (message: string): string => message.replace(/(?<!\w)["'`].*["'`]/s, "…");

/** The status and the type come first. The wording only tells apart the failures that share one. */
function kindOf({ status, message, type, code }: Answer): Failure {
  const decided = status >= 500 ? "uncertain" : (DECISIVE[status] ?? DECISIVE[type ?? code ?? ""]);
  if (decided) return decided;
  const wording = withoutQuoted(message);
  const among = (...kinds: (keyof typeof PHRASES)[]): Failure | undefined =>
    kinds.find((kind) => PHRASES[kind].test(wording));
  if (status === 403 || type === "FORBIDDEN") return among("protected", "limit") ?? "forbidden";
  if (/submitted too quickly/.test(wording)) return "limit";
  if (type || status !== 200) return among("stale", "protected", "taken") ?? "refused";
  if (LACKING.test(message)) return "unsupported";
  return among("uncertain", "stale", "protected", "limit", "taken", "forbidden") ?? "refused";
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
