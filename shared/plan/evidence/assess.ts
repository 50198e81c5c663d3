import { keepsCommands } from "../field-types.ts";
import type { Files, History } from "../files.ts";
import type { Step } from "../model.ts";
import { describeOutput, missingOutputs, outputExists, outputFiles } from "../outputs.ts";
import { idFrom, type PlanView, type StepView, viewPlan } from "../state.ts";
import { verifyText } from "../verify-commands.ts";
import type { Workspace } from "../workspace.ts";
import { differing, filesOfStep, MAX_READ, measure, onlyMoved } from "./changes.ts";
import { sharesOf } from "./credit.ts";
import { expectOutputs, type Fault, MISSING, outputFaults } from "./faults.ts";
import { type Origin, originOf, type Search } from "./origin.ts";
import { type ChangedFile, type Evidence, NO_EVIDENCE, printOfWork } from "./record.ts";

/** The one rule for "done", as far as files and their history can tell. */
export interface Assessment {
  faults: Fault[];
  /** It is certain that no output has changed since the step was planned. */
  unchanged: boolean;
  /** The record, before anything has run or been overridden. */
  evidence: Evidence;
}

export const UNCHANGED = "No output changed after it was planned.";

export const CAME_DONE = "It entered the plan already done.";

type Surroundings = Pick<Workspace, "files" | "plans"> & Partial<Pick<Workspace, "archive">>;

const MAX_LISTED = 5;

interface Options {
  branchStart?: string | undefined;
  /** Do not look further back than recent history. */
  recentOnly?: boolean;
  /** The steps that a change adds. One that is done from its first version on is not judged. */
  added?: Set<StepView>;
  /** The change is one move, so that the steps which it adds have no earlier version. */
  atOnce?: boolean;
}

export function assess(
  workspace: Surroundings,
  step: StepView,
  { branchStart, recentOnly, added, atOnce }: Options = {},
): Assessment {
  const { files } = workspace;
  if (!(atOnce && added?.has(step))) expectOutputs(files, step);
  const look = (search: Search): Omit<Assessment, "faults"> & { final: boolean } => {
    const { history } = files;
    const isNew = added?.has(step);
    const origin = history && !(isNew && atOnce) ? originOf(files, history, step, search) : undefined;
    const { planned } = origin ?? {};
    if (isNew && (planned ?? step).status === "done")
      return { evidence: { ...NO_EVIDENCE, notes: [CAME_DONE] }, unchanged: false, final: true };
    const { doubt, ...found } =
      history && origin ? changesSince(workspace, history, step, origin, search.whole) : withoutHistory(step);
    const notes = [...(doubt ? [doubt] : []), ...swaps(planned, step)];
    const evidence = { ...NO_EVIDENCE, ...found, notes };
    const bare = step.outputs.length === 0;
    const unchanged = !bare && evidence.level === "none" && !doubt;
    return {
      evidence,
      unchanged,
      final: !origin || origin.certain || bare || evidence.level !== "none",
    };
  };
  // A change in recent history is enough, so the cost does not grow with the number of commits.
  const recent = look({ whole: false, branchStart });
  const { final: _, ...found } = recent.final || recentOnly ? recent : look({ whole: true, branchStart });
  const faults = found.evidence.notes.includes(CAME_DONE)
    ? missingOutputs(files, step).map((path) => ({ path, what: MISSING }))
    : outputFaults(files, step);
  return { faults, ...found };
}

/** Goes on past a step that throws, so that a host which must fetch learns what all of them need at once. */
export function assessAll(
  workspace: Surroundings,
  steps: StepView[],
  options: Options,
): Map<StepView, Assessment> {
  const found = new Map<StepView, Assessment>();
  const thrown: unknown[] = [];
  for (const step of steps) {
    try {
      found.set(step, assess(workspace, step, options));
    } catch (each) {
      thrown.push(each);
    }
  }
  if (thrown.length > 0) throw thrown[0];
  return found;
}

type Finding = Partial<Evidence> & { doubt?: string | undefined };

const withoutHistory = ({ outputs }: Step): Finding =>
  outputs.length > 0 ? { doubt: "There is no commit to compare its outputs with." } : {};

function changesSince(
  workspace: Surroundings,
  history: History,
  step: StepView,
  { since, certain, planned }: Origin,
  whole: boolean,
): Finding {
  if (step.outputs.length === 0) return {};
  const { files } = workspace;
  const then = history.at(since);
  // Completing a step changes its plan, so that proves nothing.
  const planPaths = new Set(workspace.plans.map(({ path }) => files.realPath(path)));
  const paths = filesOfStep(step, files, then);
  const different = differing(then, files, paths).filter(({ path }) => !planPaths.has(path));
  const moved = onlyMoved(then, files, planned ?? step, different);
  const changed = different.filter((file) => !moved.has(file));
  const plans = changed.length > 0 ? [...workspace.plans, ...archivedSince(workspace, then)] : [];
  const shares = sharesOf({ files, history, step, plans, since, whole }, changed);

  const own = shares.filter(({ creditedTo }) => !creditedTo);
  const read = own.slice(0, MAX_READ);
  for (const { file, from } of read) for (const each of [files, history.at(from)]) each.expect?.([file.path]);
  const measured = read.map(({ file, from }) => measure(history.at(from), files, step, file));
  const real = measured.filter((each): each is ChangedFile => typeof each === "object");
  const base = { since: since.slice(0, 7) };
  if (real.length > 0) {
    const listed = real.slice(0, MAX_LISTED);
    const work = { changed: listed, more: real.length - listed.length + own.length - read.length };
    const rejected = printOfWork(work);
    if (rejected !== step.evidence?.rejected) return { ...base, level: "outputs", ...work };
    const same = work.more > 0 ? `The first ${MAX_LISTED} of its changed files are` : "Its outputs are";
    return { ...base, rejected, doubt: `${same} as they were when it was reopened.` };
  }

  const earlier =
    shares.find(({ creditedTo }) => creditedTo)?.creditedTo ?? read.find(({ rival }) => rival)?.rival;
  const isOpaque = step.outputs.some(
    (each) => outputExists(files, each) && outputFiles(files, each).next().done,
  );
  const doubts = [
    earlier && `What changed in its outputs is credited to "${idFrom(step.plan, earlier)}".`,
    moved.size > 0 && "Its outputs were only moved.",
    measured.includes("spacing") && "Only white space changed in its outputs.",
    own.length > read.length && `The first ${MAX_READ} of its changed files hold no work.`,
    isOpaque && "A submodule cannot be compared.",
    !certain && "History does not reach back to before it was planned, and its outputs are unchanged since.",
  ];
  return { ...base, doubt: doubts.find((doubt): doubt is string => !!doubt) };
}

/** A plan that was put away since then may have finished steps meanwhile. */
function archivedSince({ archive }: Surroundings, then: Files): PlanView[] {
  const archived = [...(archive?.values() ?? [])];
  return archived.flatMap(({ path, load }) => {
    const file = then.kind(path) ? undefined : load();
    return file?.plan ? viewPlan(file, file.plan) : [];
  });
}

/** What the step asks for now that it did not ask for when it was planned, where that could make it easier. */
function swaps(planned: Step | undefined, step: Step): string[] {
  if (!planned) return [];
  const [then, now] = [planned, step].map(({ outputs }) => outputs.map(describeOutput).sort().join(", "));
  return [
    ...(then === now ? [] : [`It was planned with ${then ? `other outputs: ${then}` : "no outputs"}.`]),
    ...(keepsCommands(planned.verify, step.verify)
      ? []
      : [`It was planned with another verify command: ${verifyText(planned)}`]),
  ].map((note) => (note.length > 300 ? `${[...note].slice(0, 290).join("")}…` : note));
}

/** The record once the step's `verify` has passed. That lifts no doubt about its outputs. */
export function withVerifyPassed(evidence: Evidence, step: Step): Evidence {
  const lifts = evidence.level === "outputs" || (evidence.level === "none" && step.outputs.length === 0);
  return { ...evidence, ran: verifyText(step), level: lifts ? "verified" : evidence.level };
}
