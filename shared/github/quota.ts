import type { GitHub } from "./client.ts";
import { ignoring } from "./errors.ts";

/** The shares of the token's two hourly limits that are spent, from 0 to 1. Asking costs nothing of either. */
export async function readQuota(github: GitHub): Promise<{ rest: number; graphql: number }> {
  const share = (pool?: { used: number; limit: number }): number => (pool ? pool.used / pool.limit : 0);
  // An Enterprise Server that sets no limits has no such route.
  const pools = (await github.octokit.rest.rateLimit.get().catch(ignoring("not-found")))?.data.resources;
  return { rest: share(pools?.core), graphql: share(pools?.graphql) };
}
