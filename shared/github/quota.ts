import type { GitHub } from "./client.ts";
import { failedAs } from "./errors.ts";

/** The shares of the token's two hourly limits that are spent, from 0 to 1. Asking costs nothing of either. */
export async function readQuota(github: GitHub): Promise<{ rest: number; graphql: number }> {
  const share = (pool?: { used: number; limit: number }): number => (pool ? pool.used / pool.limit : 0);
  try {
    const { core, graphql } = (await github.octokit.rest.rateLimit.get()).data.resources;
    return { rest: share(core), graphql: share(graphql) };
  } catch (thrown) {
    // An Enterprise Server that sets no limits.
    if (failedAs(thrown, "not-found")) return { rest: 0, graphql: 0 };
    throw thrown;
  }
}
