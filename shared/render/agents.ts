import { failedTries } from "../plan/claims.ts";
import type { StepView } from "../plan/state.ts";
import { inert } from "./inert.ts";
import { codeBlock, details, escapeInline, paragraphs } from "./markdown.ts";
import { bullets, excerpt, type Site } from "./page.ts";
import { issueTitle } from "./step-issue.ts";
import { shorten } from "./text.ts";

export const failedTryComment = (site: Site, step: StepView): string =>
  paragraphs(
    `🔁 ${excerpt(site, step.plan.path, failedTries(step).at(-1)?.text ?? "", 5000)}`,
    step.state === "held" &&
      "**The step is now held.** To have agents try again, comment `/project release`.",
  );

/** What an agent's pull request tells, beside its changes. */
interface Delivery {
  issue: number;
  summary: string;
  /** The loop's warnings, such as files that it left out. */
  notices: string[];
  /** A diff of the plan, if the agent changed more than progress. */
  planChanges: string | undefined;
}

export const agentPull = (
  site: Site,
  step: StepView,
  delivery: Delivery,
): { title: string; body: string } => ({
  // A squash puts the title into a commit message, where a closing keyword would act.
  title: issueTitle(inert(step.name)),
  body: paragraphs(
    `Closes #${delivery.issue}`,
    excerpt(site, step.plan.path, delivery.summary, 20_000),
    bullets(
      delivery.notices.map((notice) => `⚠️ ${escapeInline(shorten(notice, 500))}`),
      20,
    ),
    delivery.planChanges &&
      details(
        "The agent also proposed changes to the plan, which this pull request leaves out",
        codeBlock(inert(shorten(delivery.planChanges, 5000)), "diff"),
      ),
  ),
});
