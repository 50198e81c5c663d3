import { createCheckRun } from "../../github/checks.ts";
import type { GitHub } from "../../github/client.ts";
import { fingerprint } from "../../plan/names.ts";
import { MAX_SUMMARY, renderReport, verdictTitle } from "../../render/report.ts";
import type { Review } from "./review.ts";

/** Makes a check run if one may be required or there is something to say, unless it has been said. */
export async function publishCheckRun(github: GitHub, review: Review, rerun: boolean): Promise<void> {
  const { kind, oid, site, verdict, involved, mayNeedCheck, checked } = review;
  const summary = renderReport(site, verdict, involved, MAX_SUMMARY);
  const key = fingerprint(summary);
  // A queue acts on the first verdict, so a second would only confuse.
  const isSaid = kind === "queue" ? checked !== undefined : checked === key;
  const isWanted = mayNeedCheck || !verdict.passed || involved.length > 0;
  if (!rerun && (isSaid || !isWanted)) return;
  const { passed, problems } = verdict;
  await createCheckRun(github, { oid, key, passed, title: verdictTitle(verdict), summary, problems });
}
