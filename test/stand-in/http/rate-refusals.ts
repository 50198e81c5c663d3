import type { Shape } from "../faults.ts";
import { Refusal } from "../model/refusal.ts";
import type { Api } from "./meter.ts";

/** A rate limit's status is the HTTP status of the reply, in GraphQL too. */
export class RateLimited extends Refusal {}

export function primaryLimit(api: Api, shape: Shape<"primary-limit">, limit?: string): Refusal {
  const [type, words] = shape === "403" ? ["RATE_LIMITED", "exceeded"] : ["RATE_LIMIT", "already exceeded"];
  return new RateLimited(api === "graphql" ? 200 : Number(shape), type, `API rate limit ${words}.`, {
    limit,
  });
}

export function secondaryLimit(
  api: Api,
  shape: Shape<"secondary-limit">,
  waitMs: number,
  limit?: string,
): Refusal {
  const asked = Number.parseInt(shape, 10);
  const status = asked === (api === "graphql" ? 429 : 200) ? 403 : asked;
  const headers = shape.endsWith("retry-after")
    ? { "retry-after": String(Math.ceil(waitMs / 1000)) }
    : undefined;
  const message = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.";
  return new RateLimited(status, "RATE_LIMITED", message, { limit, headers });
}

export function contentLimit(api: Api, shape: Shape<"content-limit">, limit?: string): Refusal {
  if (api === "graphql" && shape === "too-quickly") {
    return new Refusal(422, "UNPROCESSABLE", "was submitted too quickly", { limit });
  }
  const message =
    "You have exceeded a secondary rate limit and have been temporarily blocked from content creation. Please retry your request again later.";
  return new RateLimited(403, "RATE_LIMITED", message, { limit });
}
