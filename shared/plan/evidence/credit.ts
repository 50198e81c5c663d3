import type { History } from "../files.ts";
import { type Files, readIfText } from "../files.ts";
import type { Step } from "../model.ts";
import { outputMatcher } from "../outputs.ts";
import type { PlanView, StepView } from "../state.ts";
import { MAX_READ, stampOf } from "./changes.ts";
import { oldestWhere, sameStep, stepsIn } from "./past-plans.ts";
import type { ChangedFile } from "./record.ts";

// Steps may share outputs. What a file held when one of them finished is that step's work, and no later one's.

/** A changed file, and what came of it before the step that is being judged. */
export interface Share {
  file: ChangedFile;
  /** The commit that its own part of the change starts from. */
  from: string;
  /** The step that all of the change belongs to, as far as can be told without reading the file. */
  creditedTo: StepView | undefined;
  /** The last of the steps that finished with this file. */
  rival: StepView | undefined;
}

export interface Claim {
  files: Files;
  history: History;
  step: StepView;
  plans: PlanView[];
  since: string;
  whole: boolean;
}

/** When a step was finished: the place of that version in its plan's log, which is -1 if it is not committed yet. */
interface Finish {
  age: number;
  commit: string | undefined;
}

function isDoneIn({ history }: Claim, { plan, stored }: StepView, text: string | undefined): boolean {
  const then: Step[] = (text && stepsIn(history, plan.file, text)) || [];
  return sameStep({ step: stored, steps: plan.file.plan?.steps ?? [] }, then)?.status === "done";
}

/** When the last of some steps of one plan was finished. */
function finishOf(claim: Claim, steps: StepView[]): Finish {
  const { files, history, whole } = claim;
  const path = files.realPath((steps[0] as StepView).plan.path);
  const head = history.head() as string;
  const allDone = (text: string | undefined): boolean => steps.every((step) => isDoneIn(claim, step, text));
  if (!allDone(readIfText(history.at(head), path))) return { age: -1, commit: undefined };
  const versions = history.versions(path, head, whole);
  const first = oldestWhere(versions, ({ commit }) => allDone(history.text(path, commit)));
  return { age: first ? versions.indexOf(first) : -1, commit: first?.commit };
}

/** The steps that were finished after this one was planned and before it was, with any of these files as outputs. */
function rivalsOf(claim: Claim, changed: ChangedFile[]): { step: StepView; covers(path: string): boolean }[] {
  const { files, history, step: own, plans, since } = claim;
  const sharing = plans
    .flatMap((plan) => plan.steps.filter((step) => step.status === "done" && step !== own))
    .map((step) => ({ step, covers: outputMatcher(step.outputs) }))
    .filter(({ covers }) => changed.some(({ path }) => covers(path)));
  if (sharing.length === 0) return [];
  const then = history.at(since);
  const paths = [...new Set(sharing.map(({ step }) => step.plan.path))];
  then.expect?.(paths);
  const texts = new Map(paths.map((path) => [path, readIfText(then, path)]));
  const lately = sharing.filter(({ step }) => !isDoneIn(claim, step, texts.get(step.plan.path)));
  if (own.status !== "done") return lately;

  // A check judges a step that is done already. Of those that finished together with it, the plan's order decides.
  const { age, commit } = finishOf(claim, [own]);
  const path = files.realPath(own.plan.path);
  const previous = history.versions(path, history.head() as string, claim.whole)[age + 1];
  const [before, along] = [previous?.commit, commit].map((each) => each && history.text(path, each));
  const cameFirst = (step: StepView): boolean =>
    isDoneIn(claim, step, before) ||
    (step.position < own.position && (!commit || isDoneIn(claim, step, along)));
  return lately.filter(({ step }) => step.plan !== own.plan || cameFirst(step));
}

/** Whether a step's record shows that the file was different when it finished. */
function recordClears(files: Files, { evidence }: StepView, file: ChangedFile): boolean {
  const listed = evidence?.changed.find(({ path }) => path === file.path);
  if (listed) return listed.id !== "" && listed.id !== stampOf(files, file);
  return evidence !== undefined && evidence.since !== "" && evidence.more === 0;
}

/** Records tell apart steps that finished between two commits. A check, which judges a done step, goes without them. */
export function sharesOf(claim: Claim, changed: ChangedFile[]): Share[] {
  const { files, history, step: own, since } = claim;
  const rivals = rivalsOf(claim, changed);
  const finishes = new Map<string, Finish>();
  function finish(steps: StepView[]): Finish {
    const key = steps.map(({ plan, position }) => `${plan.name}/${position}`).join();
    if (!finishes.has(key)) finishes.set(key, finishOf(claim, steps));
    return finishes.get(key) as Finish;
  }

  const contested = changed.map((file) => {
    const steps = rivals.flatMap(({ step, covers }) => (covers(file.path) ? step : []));
    const groups = [...new Set(steps.map(({ plan }) => plan))].map((plan) => {
      const group = steps.filter((step) => step.plan === plan);
      return { group, commit: finish(group).commit };
    });
    return { file, steps, groups };
  });
  for (const { file, groups } of contested.slice(0, MAX_READ))
    for (const { commit } of groups)
      for (const each of [files, history.at(commit ?? since)]) each.expect?.([file.path]);

  return contested.map(({ file, steps, groups }): Share => {
    const changedAfter = (commit: string | undefined): boolean =>
      commit !== undefined && history.at(commit).ids([file.path])[0] !== files.ids([file.path])[0];
    const open = groups.filter(({ commit }) => !changedAfter(commit)).flatMap(({ group }) => group);
    const holders = own.status === "done" ? open : open.filter((step) => !recordClears(files, step, file));
    const from = groups.findLast(({ commit }) => changedAfter(commit))?.commit ?? since;
    return { file, from, creditedTo: holders.at(-1), rival: steps.at(-1) };
  });
}
