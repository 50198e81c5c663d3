import { choosePlan } from "../commands/choose-plan.ts";
import { type Context, Draft } from "../commands/draft.ts";
import { findAgain, type GivenCommand } from "../commands/given.ts";
import { complete } from "../commands/progress.ts";
import { Refusal } from "../commands/refusal.ts";
import { runCommand } from "../commands/run.ts";
import { COMMANDS } from "../commands/table.ts";
import { assessAll } from "../plan/evidence/assess.ts";
import { isProgressOnly } from "../plan/field-changes.ts";
import type { FileChange, Files } from "../plan/files.ts";
import { planName } from "../plan/project-file.ts";
import type { Workspace } from "../plan/workspace.ts";
import type { Line } from "../render/text.ts";
import { type AddedSteps, addedBy, followingSteps, isDisplaced } from "./added-steps.ts";
import { type Entry, replacing } from "./entry.ts";
import { asIfDone } from "./other-plans.ts";
import { followingPlan } from "./renamed-plan.ts";

/** An entry that changes the plan. */
export interface Applied {
  /** Its commands name their plans and steps as those are called now. */
  entry: Entry;
  /** Its plan's name now. */
  plan: string;
  waits: boolean;
  lines: Line[];
  changes: FileChange[];
}

export interface Withdrawn {
  entry: Entry;
  reason: Line[];
  /** The pull request whose closing withdrew it. */
  pull?: number | undefined;
}

/** What becomes of the pending commands on the default branch. Those that it reflects already are in neither list. */
export interface Replay {
  /** The plans that people see: the default branch's, with the progress that has been accepted. */
  accepted: Workspace;
  /** The plans as they will be once everything is merged. */
  proposed: Workspace;
  /** The progress first, and then what waits for a merge. */
  applied: Applied[];
  withdrawn: Withdrawn[];
}

/** Whom a refusal's hints are written for. */
type Reader = Pick<Context, "prefix" | "isAgent">;

/** Runs the entries again, in order and under every rule. Progress goes first, so it never rests on what still waits. */
export function replay(main: Workspace, given: Entry[], reader: Reader = { prefix: "/project" }): Replay {
  const [applied, withdrawn]: [Applied[], Withdrawn[]] = [[], []];
  const entries = given.map((entry) => followingPlan(main, entry));
  lookAhead(main, entries);
  const waiting = new Set(entries.filter(({ waits }) => waits));
  const runAll = (start: Workspace, waits: boolean): Workspace => {
    let workspace = start;
    const added: AddedSteps = new Map();
    const due = entries.filter((each) => waiting.has(each) === waits);
    const all = due.flatMap(({ commands }) => commands);
    for (const entry of due) {
      try {
        const [supposed, restore] = asIfDone(workspace, entry.restsOn ?? []);
        const { draft, lines, commands } = runEntry(supposed, entry, added, all, reader);
        const [plan] = changedPlans(workspace, draft);
        // An entry only claims to be progress.
        if (!waits && mustWait(workspace, draft)) waiting.add(entry);
        else if (plan !== undefined) {
          applied.push({ entry: { ...entry, commands }, plan, waits, lines, changes: draft.changes });
          workspace = restore(draft.workspace);
        }
      } catch (thrown) {
        if (!(thrown instanceof Refusal)) throw thrown;
        withdrawn.push({ entry, reason: thrown.lines });
        for (const key of entry.commands.flatMap((command) => addedBy(command) ?? []))
          added.set(key, undefined);
      }
    }
    return workspace;
  };
  const accepted = runAll(main, false);
  const proposed = runAll(accepted, true);

  // Commands can undo each other, but progress that only a waiting command undoes still counts.
  const differs = (plan: string, some: Applied[]): boolean =>
    unlike(main.files, textsOf(some, plan)).length > 0;
  const progress = applied.filter(({ waits }) => !waits);
  const plans = new Set(applied.map(({ plan }) => plan));
  const moot = [...plans].filter((plan) => !differs(plan, applied) && !differs(plan, progress));
  return { accepted, proposed, withdrawn, applied: applied.filter(({ plan }) => !moot.includes(plan)) };
}

/** Where history must be fetched, all the completions ask for theirs together, and not one after another. */
function lookAhead(main: Workspace, entries: Entry[]): void {
  if (main.files.history?.isLocal !== false) return;
  const steps = entries
    .flatMap(({ commands }) => commands.filter(({ name }) => name === complete.name))
    .flatMap(({ subject }) => (subject && findAgain(main, subject)) ?? []);
  assessAll(
    main,
    steps.filter(({ status }) => status !== "done"),
    {},
  );
}

/** Notes in `added` the steps that the entry adds. `all` has its commands, among those before and after it. */
function runEntry(
  workspace: Workspace,
  entry: Entry,
  added: AddedSteps,
  all: GivenCommand[],
  { prefix, isAgent = false }: Reader,
): { draft: Draft; lines: Line[]; commands: GivenCommand[] } {
  const { plan, actor, today, replaces } = entry;
  const here = { plan: entry.commands[0]?.subject?.plan ?? plan };
  const draft = new Draft(workspace, { prefix, isAgent, actor: () => actor, today, here });
  const lines: Line[] = [];
  const commands = entry.commands.map((given) => {
    const [command, key] = [followingSteps(added, given), addedBy(given)];
    const told = runAgain(draft, command, plan, all.slice(all.indexOf(given) + 1), added);
    lines.push(...(told ?? []));
    if (key === undefined) return command;
    const subject = told ? draft.given.at(-1)?.subject : given.subject;
    added.set(key, subject);
    return { ...command, subject };
  });
  const edited = replaces && commands[0]?.subject && findAgain(workspace, commands[0].subject);
  if (edited && draft.changes.length > 0 && replacing(edited, replaces.field).print !== replaces.print)
    throw changedMeanwhile(replaces.field);
  return { draft, lines, commands };
}

export const changedMeanwhile = (field: string): Refusal =>
  new Refusal(`The step's ${field} had changed in the plan too. Make this edit again if you still want it.`);

/** Gives nothing if the command is overtaken. Its plan is always named, so that no other can stand in for it. */
function runAgain(
  draft: Draft,
  given: GivenCommand,
  home: string,
  later: GivenCommand[],
  added: AddedSteps,
): Line[] | undefined {
  const { name, options, steps, subject } = given;
  const command = COMMANDS.find((each) => each.name === name && !each.terminalOnly);
  if (!command) throw new Refusal(`This version of stepsync has no command "${name}".`);
  const plan = subject ? choosePlan(draft.workspace, subject.plan, undefined).name : (options.plan ?? home);
  const isOvertaken = subject && command.isOvertaken?.(findAgain(draft.workspace, subject), subject, later);
  if (isOvertaken && !isDisplaced(added, given)) return undefined;
  return runCommand(draft, { command, words: [], options: { ...options, plan }, steps }).lines();
}

/** Whether a draft's commands override a rule or change what the work is, which protection leaves to a person. */
export function mustWait(before: Workspace, { given, changes, workspace: after }: Draft): boolean {
  const plansAt = ({ planFiles }: Workspace, path: string) => planFiles.filter((file) => file.path === path);
  const isProgress = ({ path }: FileChange): boolean => {
    const [then, now] = [plansAt(before, path), plansAt(after, path)];
    return then.length > 0 && then.every(({ plan }, index) => isProgressOnly(plan, now[index]?.plan));
  };
  return given.some(({ options }) => options.force) || !changes.every(isProgress);
}

/** The plans whose files a draft changes. Plans that share a file go by the first of them. */
export const changedPlans = ({ planFiles }: Workspace, { changes }: Draft): string[] => [
  ...new Set(changes.map(({ path }) => planFiles.find((file) => file.path === path)?.name ?? planName(path))),
];

/** The last text that the entries give each of a plan's files. */
export function textsOf(applied: Applied[], plan: string): FileChange[] {
  const changes = applied.flatMap((each) => (each.plan === plan ? each.changes : []));
  return [...new Map(changes.map((change) => [change.path, change])).values()];
}

export const unlike = (files: Files, changes: FileChange[]): FileChange[] =>
  changes.filter(({ path, text }) => files.read(path) !== text);
