import { parse } from "yaml";
import { synced } from "./hub.ts";
import { PLAN } from "./project.ts";

export const BRANCH = "stepsync-commands/shop";

/** A mirrored plan on a default branch that takes changes only through pull requests. */
export async function guarded(steps, { kind = "ruleset", rules = {}, mayOpenPulls = true, ...options } = {}) {
  const shop = await synced(steps, options);
  const { repo, maintainer, github } = shop;
  repo.protect(kind, rules);
  repo.settings.workflowsMayOpenPullRequests = mayOpenPulls;
  let branches = 0;
  return {
    ...shop,
    /** Our open pull request. */
    ourPull: (head = BRANCH) => repo.pulls().find((pull) => pull.state === "open" && pull.head === head),
    /** One field of each step in the plan file on a branch. */
    stored: (field, ref?) => parse(repo.file(PLAN, ref)).steps.map((step) => step[field]),
    /** Merges a person's pull request, and handles the push. */
    async land(files, body = "") {
      const branch = `work-${++branches}`;
      maintainer.push(files, { branch });
      maintainer.merge(maintainer.openPull({ head: branch, body }).number, { method: "squash" });
      await shop.handle(github.webhooks.last("push"));
    },
    /** Comments on the tracking issue a minute later, and gives the one reply. */
    async tell(body, token?) {
      await github.clock.sleep(62_000);
      return (await shop.say(shop.tracking("shop").number, body, token)).join("\nAND AGAIN\n");
    },
  };
}
