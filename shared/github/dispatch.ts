import type { GitHub } from "./client.ts";
import { failedAs, type GitHubError } from "./errors.ts";

/** The type of the `repository_dispatch` event that asks for an agent. */
export const DISPATCH_EVENT = "stepsync-step";

/** The event's `client_payload`. GitHub takes at most ten keys. */
export type DispatchPayload = {
  plan: string;
  /** `plan/id` */
  step: string;
  name: string;
  issue: number;
  brief: string;
};

/** Returns GitHub's refusal, if there is one. Throws a failure that may pass, so that nothing records the dispatch. */
export async function sendDispatch(
  github: GitHub,
  payload: DispatchPayload,
): Promise<GitHubError | undefined> {
  try {
    const event = { event_type: DISPATCH_EVENT, client_payload: payload };
    await github.octokit.rest.repos.createDispatchEvent({ ...github.at, ...event });
    return undefined;
  } catch (thrown) {
    if (failedAs(thrown, "forbidden", "refused", "not-found")) return thrown;
    throw thrown;
  }
}
