import { type Divergence, readBranch, readDivergence } from "../../github/branches.ts";
import { createCheckRun, readCheckKey } from "../../github/checks.ts";
import type { GitHub } from "../../github/client.ts";
import { settle } from "../../github/commit-files.ts";
import { failedAs, GitHubError } from "../../github/errors.ts";
import { type Pull, readPull } from "../../github/pulls.ts";
import { listedFiles } from "../../plan/listed-files.ts";
import { fingerprint } from "../../plan/names.ts";
import { outputExists } from "../../plan/outputs.ts";
import type { StepView } from "../../plan/state.ts";
import { judge, type Verdict } from "../../plan/verdict.ts";
import type { Workspace } from "../../plan/workspace.ts";
import { parseBody } from "../../render/marker.ts";
import type { Site } from "../../render/page.ts";
import { type Involvement, MAX_SUMMARY, renderReport, verdictTitle } from "../../render/report.ts";
import { filesUrl } from "../diff/mirror.ts";
import { loadOutputs, readSnapshot } from "../observe/snapshot.ts";

export interface Push {
  branch: string;
  /** Absent if the push made the branch. */
  before: string | undefined;
  after: string;
}

/** What a push or a pull request does to the plans. */
export interface Review {
  oid: string;
  site: Site;
  verdict: Verdict;
  involved: Involvement[];
  pull: Pull | undefined;
  /** The key of our last check run on the commit, if it was asked for. */
  checked: string | undefined;
}

export interface ReviewOptions {
  /** The one plan to look at. */
  plan?: string | undefined;
  checkRuns?: boolean;
}

/** On the default branch, against the commit before. Elsewhere, as its pull request or as one would be. */
export async function reviewPush(
  github: GitHub,
  push: Push,
  defaultBranch: string,
  options: ReviewOptions,
): Promise<Review | undefined> {
  if (push.branch === defaultBranch)
    return review(github, push.after, push.before, undefined, undefined, options);
  const number = (await readBranch(github, push.branch))?.pulls.find(({ state }) => state === "OPEN")?.number;
  if (number) return reviewPull(github, number, options);
  const divergence = await divergenceOf(github, defaultBranch, push.after);
  return review(github, push.after, divergence?.mergeBase, divergence, undefined, options);
}

export async function reviewPull(
  github: GitHub,
  number: number,
  options: ReviewOptions,
): Promise<Review | undefined> {
  const pull = await readPull(github, number);
  if (!pull?.isOpen) return undefined;
  const divergence = await divergenceOf(github, pull.baseOid, pull.headOid);
  return review(github, pull.headOid, divergence?.mergeBase, divergence, pull, options);
}

/** There is none between branches that share no history. */
async function divergenceOf(github: GitHub, base: string, head: string): Promise<Divergence | undefined> {
  try {
    return await readDivergence(github, base, head);
  } catch (thrown) {
    if (failedAs(thrown, "not-found")) return undefined;
    throw thrown;
  }
}

async function review(
  github: GitHub,
  oid: string,
  baseOid: string | undefined,
  divergence: Divergence | undefined,
  pull: Pull | undefined,
  options: ReviewOptions,
): Promise<Review> {
  const [head, base, url, checked] = await Promise.all([
    readSnapshot(github, oid),
    baseOid === undefined ? undefined : readSnapshot(github, baseOid),
    github.read<string>("url", 0),
    options.checkRuns ? readCheckKey(github, oid) : undefined,
  ]);
  if (!head) throw new GitHubError("uncertain", `GitHub does not have the commit ${oid}.`);
  const { workspace } = head;
  await loadOutputs(workspace);
  const verdict = await settle(() => judge(workspace, base?.workspace, options.plan));
  const closing = closingSteps(workspace, pull);
  const site = {
    workspace,
    filesUrl: filesUrl(url, oid),
    issueOf: (step: StepView) => closing.get(step),
  };

  const changed = divergence?.paths && listedFiles(divergence.paths, () => undefined);
  const involved = verdict.changes.flatMap((change): Involvement[] => {
    const steps = change.after?.steps ?? [];
    const touched = changed
      ? steps.filter(({ outputs }) => outputs.some((output) => outputExists(changed, output)))
      : [];
    const closes = steps.filter((step) => closing.has(step));
    const edited =
      change.before?.file.text !== change.after?.file.text || change.before?.path !== change.after?.path;
    const unlisted = divergence !== undefined && !changed;
    return edited || unlisted || touched.length > 0 || closes.length > 0
      ? [{ change, touched, closing: closes }]
      : [];
  });
  return { oid, site, verdict, involved, pull, checked };
}

/** Only the report's wording hangs on these markers, so their authors are not looked into. */
function closingSteps({ plans }: Workspace, pull: Pull | undefined): Map<StepView, number> {
  return new Map(
    (pull?.closes ?? []).flatMap(({ number, body }) => {
      const { marker } = parseBody(body);
      const step =
        marker?.kind === "step" &&
        !marker.retired &&
        plans.find(({ name }) => name === marker.plan)?.byId.get(marker.id);
      return step ? [[step, number] as const] : [];
    }),
  );
}

/** A pull request always gets a check run, since it may be required. A push gets one if there is something to say. */
export async function publishCheckRun(
  github: GitHub,
  { oid, site, verdict, involved, pull, checked }: Review,
): Promise<void> {
  const hasPlans = site.workspace.planFiles.length > 0 || involved.length > 0;
  if (verdict.passed && !(pull ? hasPlans : involved.length > 0)) return;
  const summary = renderReport(site, verdict, involved, MAX_SUMMARY);
  const key = fingerprint(summary);
  if (key !== checked)
    await createCheckRun(github, {
      oid,
      key,
      passed: verdict.passed,
      title: verdictTitle(verdict),
      summary,
      problems: verdict.problems,
    });
}
