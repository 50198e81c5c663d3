import { findAgain, nameOfStep, type StepName } from "../../commands/given.ts";
import { readCheckKey } from "../../github/checks.ts";
import type { GitHub } from "../../github/client.ts";
import { settle } from "../../github/commit-files.ts";
import { Missing } from "../../github/new-objects.ts";
import type { Pull } from "../../github/pulls.ts";
import { withProgress } from "../../pending/overlay.ts";
import { dayOf } from "../../plan/dates.ts";
import { NO_EVIDENCE } from "../../plan/evidence/record.ts";
import { adoptingSteps } from "../../plan/issue-numbers.ts";
import { listedFiles } from "../../plan/listed-files.ts";
import { outputExists } from "../../plan/outputs.ts";
import type { StepView } from "../../plan/state.ts";
import { judge, type Verdict, withProblems } from "../../plan/verdict.ts";
import type { Workspace } from "../../plan/workspace.ts";
import { parseBody } from "../../render/marker.ts";
import type { Site } from "../../render/page.ts";
import type { Involvement } from "../../render/report.ts";
import { filesUrl } from "../diff/mirror.ts";
import { loadOutputs, readPlans } from "../observe/snapshot.ts";
import { isOurIssue } from "../observe/trust.ts";
import { entriesOf, type Pending } from "../pending/pending.ts";
import { overtakenHolds } from "./holds.ts";
import { openMerged, stepsToComplete, tryCompletions } from "./merged.ts";
import { openMain, readBackdrop, readProgress, readProgressBefore } from "./progress.ts";
import type { Subject } from "./subjects.ts";

/** What a push, a pull request or a merge queue's commit does to the plans. */
export interface Review {
  kind: Subject["kind"];
  oid: string;
  site: Site;
  /** Its `changes` have the pending progress on both sides, so that they are the subject's own doing. */
  verdict: Verdict;
  involved: Involvement[];
  /** The steps that it marks done, or that merging it will complete. */
  finishing: StepView[];
  pull: Pull | undefined;
  fromFork: boolean;
  /** Whether a rule may require its check, which it must then get even if there is nothing to say. */
  mayNeedCheck: boolean;
  /** The key of our last check run on the commit, if it was asked for. */
  checked: string | undefined;
}

export interface ReviewOptions {
  /** The one plan to look at. */
  plan?: string | undefined;
  checkRuns?: boolean;
}

export async function review(
  github: GitHub,
  finding: Promise<Subject | undefined>,
  { plan, checkRuns }: ReviewOptions,
): Promise<Review | undefined> {
  const [subject, backdrop] = await Promise.all([finding, readBackdrop(github)]);
  if (!subject) return undefined;
  const { kind, oid, baseOid, pulls, landed } = subject;
  const [head, base, checked, { pending, progress }] = await Promise.all([
    readPlans(github, oid),
    baseOid === undefined ? undefined : readPlans(github, baseOid),
    checkRuns ? readCheckKey(github, oid) : undefined,
    readProgress(github, backdrop),
  ]);
  if (!head) throw new Missing(`the commit ${oid}`);
  const main = async (): Promise<Workspace> => (await openMain(github, backdrop)).workspace;
  const closing = await closingSteps(github, pulls, async () => [await main(), head]);
  const held = kind === "pull" ? replayedAt(pending, oid) : undefined;
  const isReplay = held !== undefined;

  // The report shows the plans with the pending progress, before and after.
  let [before, after] = [base, head];
  if (closing.size > 0 || isReplay) {
    const ours = await main();
    const others = pending ? entriesOf(pending).filter(({ key }) => !held?.includes(key)) : [];
    before = pending?.accepted ?? ours;
    after = await openMerged({ base: base ?? ours, ours, theirs: head }, others);
  } else {
    const earlier = base && landed ? await readProgressBefore(github, backdrop, base, landed) : progress;
    [before, after] = await settle(
      () => [base && withProgress(base, earlier), withProgress(head, progress)] as const,
    );
  }
  await Promise.all([loadOutputs(head), loadOutputs(after)]);
  const start = kind === "default branch" ? undefined : baseOid;
  const own = await settle(() => judge(head, base, plan, start));
  const { changes, reviewed } =
    before === base && after === head ? own : await settle(() => judge(after, before, plan, start));

  const names = [...closing.keys()];
  const completing = stepsToComplete(after, names).filter((step) => !plan || step.plan.name === plan);
  const { done, refusals } = await tryCompletions(after, completing, head, dayOf(github.now()));
  for (const step of done) {
    const evidence = step.evidence ?? NO_EVIDENCE;
    reviewed.set(findAgain(after, nameOfStep(step)) ?? step, { faults: [], unchanged: false, evidence });
  }
  const isProposal = kind === "pull" || kind === "queue";
  const finished = own.changes.flatMap((change) => change.finished);
  // In a merge queue our own pull request brings its waiting commands, and those may have lifted a hold.
  const bringsCommands = kind === "queue" && pulls.some((pull) => isCommandPull(pending, pull));
  const standing = bringsCommands ? pending?.proposed : pending?.accepted;
  const holds =
    isProposal && finished.length > 0 ? overtakenHolds(own.changes, standing ?? (await main())) : [];
  // Each command has been through the rules on the default branch, whose files this branch may lag behind.
  const verdict = isReplay
    ? { passed: true, problems: [], changes, reviewed }
    : withProblems({ ...own, changes, reviewed }, [...refusals, ...holds]);

  const issues = new Map(names.map((name) => [findAgain(after, name), closing.get(name)]));
  const isOurs = isReplay || (kind === "pull" && isCommandPull(pending, pulls[0]));
  return {
    kind,
    oid,
    site: {
      workspace: after,
      filesUrl: filesUrl(backdrop.repository.url, oid),
      issueOf: (step) => issues.get(step),
    },
    verdict,
    involved: involvements(subject, verdict, (step) => issues.has(step), isOurs),
    finishing: isReplay ? [] : [...finished, ...done],
    pull: kind === "pull" ? pulls[0] : undefined,
    fromFork: pulls.some(({ fromFork }) => fromFork),
    mayNeedCheck: isProposal && checkRuns === true && (hasPlans(head) || hasPlans(await main())),
    checked,
  };
}

export const hasPlans = ({ planFiles, archive }: Workspace): boolean => planFiles.length + archive.size > 0;

/** The keys of the commands, if the commit is the head of our own pull request and has just what they give. */
const replayedAt = (pending: Pending | undefined, oid: string): string[] | undefined =>
  pending?.branches.find((branch) => branch.oid === oid && !branch.hasForeignWork)?.holds?.keys;

const isCommandPull = (pending: Pending | undefined, pull: Pull | undefined): boolean =>
  !!pull && !!pending?.branches.some((branch) => branch.pull?.number === pull.number && !branch.isForeign);

/** The steps whose issues the pull requests will close, to the issues' numbers. Each is looked for in `places`. */
async function closingSteps(
  github: GitHub,
  pulls: Pull[],
  places: () => Promise<Workspace[]>,
): Promise<Map<StepName, number>> {
  const found = pulls
    .flatMap(({ closes }) => closes)
    .map(async (issue): Promise<[StepName, number][]> => {
      const plans = (await places()).flatMap((workspace) => workspace.plans);
      const adopting = adoptingSteps(plans).get(issue.number);
      if (adopting) return [[nameOfStep(adopting), issue.number]];
      const { marker } = parseBody(issue.body);
      if (marker?.kind !== "step" || marker.retired || !(await isOurIssue(github, issue, marker))) return [];
      const [step] = plans.flatMap(({ name, byId }) => (name === marker.plan && byId.get(marker.id)) || []);
      return step ? [[nameOfStep(step), issue.number]] : [];
    });
  return new Map((await Promise.all(found)).flat());
}

function involvements(
  { kind, divergence }: Subject,
  { changes }: Verdict,
  isClosing: (step: StepView) => boolean,
  holdsCommands: boolean,
): Involvement[] {
  const changed = divergence?.paths && listedFiles(divergence.paths, () => undefined);
  const unlisted = divergence !== undefined && !changed;
  return changes.flatMap((change) => {
    const { before, after } = change;
    const steps = after?.steps ?? [];
    const touched = changed
      ? steps.filter(({ outputs }) => outputs.some((output) => outputExists(changed, output)))
      : [];
    const closing = steps.filter(isClosing);
    // Our own pull request edits the file, yet changes nothing where its progress counts already.
    const edited =
      before?.file.text !== after?.file.text ||
      before?.path !== after?.path ||
      (kind === "pull" && divergence?.paths?.includes(after?.path ?? ""));
    return edited || unlisted || touched.length > 0 || closing.length > 0
      ? { change, touched, closing, holdsCommands }
      : [];
  });
}
