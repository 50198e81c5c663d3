import { comparePlans } from "../plan/compare.ts";
import { dated } from "../plan/dates.ts";
import type { Edit } from "../plan/edit.ts";
import type { FileChange, Files } from "../plan/files.ts";
import { type PlanFile, Uneditable } from "../plan/plan-file.ts";
import { isError } from "../plan/problem.ts";
import type { PlanView, StepView } from "../plan/state.ts";
import { assemble, type Workspace } from "../plan/workspace.ts";
import type { Past } from "../recall/memory.ts";
import { quoted } from "../render/command-words.ts";
import { code, type Line, line, type Span } from "../render/text.ts";
import { choosePlan } from "./choose-plan.ts";
import type { GivenCommand } from "./given.ts";
import { Refusal } from "./refusal.ts";

/** A plan, and perhaps one of its steps, by name. */
export interface Target {
  plan: string;
  step?: string | undefined;
}

/** What a host knows about the person who gave a command, and where. */
export interface Context {
  /** How commands are written there. */
  prefix: "stepsync" | "/project";
  actor(): string;
  /** Other names that a plan may have for that person. */
  aliases?(): string[];
  /** Set if the caller has said who they are, as agents that share a plan do. Others' steps are then passed over. */
  owner?: string | undefined;
  /** The caller is a program, and is not told how to override a rule. */
  isAgent?: boolean;
  /** The caller must say whether a step's `verify` is to run. Elsewhere it does not run, and the step says so. */
  asksToVerify?: boolean;
  /** How a step's `verify` failed, if it did. Only a terminal that was asked to run it can tell. */
  verifier?: ((step: StepView) => string | undefined) | undefined;
  /** YYYY-MM-DD */
  today: string;
  /** The issue that the comment is on, or the plan chosen with `switch`. */
  here?: Target | undefined;
  /** The steps that the pull request closes, if the comment is on one. */
  closes?: Target[];
  /** The options that every hint repeats, such as `--file`. */
  options?: string | undefined;
  /** What an issue mirrors. Absent offline. */
  issue?(number: number): Target | undefined;
  /** The plans whose positions the person has seen, if they are not the ones being changed. */
  numbering?: Workspace;
  /** Narrows the steps that `next` chooses from. */
  mayChoose?(step: StepView): boolean;
  /** Checkpoints beyond the plan files, without those of the caller's own session. Only a work tree has them. */
  past?(session: string | undefined): Past;
}

/** A workspace that commands change in memory. Nothing is saved until all of them have succeeded. */
export class Draft {
  workspace: Workspace;
  readonly context: Context;
  /** The running command's `--plan`. */
  planOption: string | undefined;
  /** The plan that `switch` or `new` chose. */
  chosen: string | undefined;
  /** The commands so far, and last the one that is running. */
  readonly given: GivenCommand[] = [];
  readonly #texts = new Map<string, string | undefined>();

  constructor(workspace: Workspace, context: Context) {
    this.workspace = workspace;
    this.context = context;
  }

  get files(): Files {
    return this.workspace.files;
  }

  get changes(): FileChange[] {
    return [...this.#texts].map(([path, text]) => ({ path, text }));
  }

  /** The plan that the running command is about. */
  plan(): PlanView {
    const { here, prefix } = this.context;
    return choosePlan(this.workspace, this.planOption, this.chosen ?? here?.plan, prefix === "stepsync");
  }

  /** A command that the reader could give next. */
  hint(words: string, plan?: { name: string }): Span {
    const several =
      plan && this.workspace.planFiles.length > 1 && plan.name !== (this.chosen ?? this.context.here?.plan);
    const { prefix, options } = this.context;
    return code([prefix, words, several && `--plan ${quoted(plan.name)}`, options].filter(Boolean).join(" "));
  }

  /** Tells a person how `--force` would reach an `aim`. An agent is not told. */
  offerForce(aim: string, words: string, plan?: { name: string }): Line[] {
    return this.context.isAgent ? [] : [line`To ${aim}, use ${this.hint(`${words} --force`, plan)}.`];
  }

  /** Returns the plan as it is afterwards. Refuses edits that weaken a locked plan or make any plan invalid. */
  edit(plan: PlanView, edits: Edit[]): PlanView {
    let edited: PlanFile;
    try {
      edited = plan.file.edit(dated(plan, edits, this.context.today));
    } catch (thrown) {
      throw thrown instanceof Uneditable ? new Refusal(thrown.message) : thrown;
    }
    if (edited.text === plan.file.text) return plan;
    this.replace(plan.file, edited);
    const after = choosePlan(this.workspace, plan.name, undefined);
    refuseWeakening(plan, after);
    return after;
  }

  /** Edits the plan of `step`, and returns that step as it is afterwards. */
  editStep(step: StepView, edits: Edit[]): StepView {
    return this.edit(step.plan, edits).byId.get(step.id) ?? step;
  }

  /** Takes one file out of the active plans, puts one in, or both. */
  replace(old: PlanFile | undefined, next: PlanFile | undefined, archive = this.workspace.archive): void {
    const before = this.workspace;
    const planFiles = [
      ...before.planFiles.flatMap((file) => (file === old ? (next ?? []) : file)),
      ...(!old && next ? [next] : []),
    ];
    const after = assemble({ ...before, planFiles, archive });
    const wasInvalid = new Set(before.invalid.map(({ path }) => path));
    const caused = after.problems.filter((problem) => isError(problem) && !wasInvalid.has(problem.file));
    if (caused.length > 0) {
      throw new Refusal(
        "That would make a plan invalid:",
        ...caused.slice(0, 10).map(({ cause, fix }) => `${cause} ${fix}`),
      );
    }
    this.workspace = after;
    if (old) this.write(old.path, undefined);
    if (next) this.write(next.path, next.text);
  }

  write(path: string, text: string | undefined): void {
    this.#texts.set(path, text);
  }
}

export function refuseWeakening(before: PlanView, after: PlanView | undefined): void {
  const [weakening] = before.locked ? comparePlans(before, after).weakenings : [];
  if (!weakening) return;
  throw new Refusal(
    `The plan "${before.name}" is locked, and this would weaken it: ${weakening.what}`,
    `Its steps can be added to and finished. For anything else, first remove "locked" from ${before.path}.`,
  );
}
