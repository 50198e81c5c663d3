import type { StepView } from "../plan/state.ts";
import type { Line } from "../render/text.ts";
import type { Draft } from "./draft.ts";
import type { GivenCommand, StepName } from "./given.ts";

export interface Param {
  /**
   * `step` and `word` take one word, in order, and `words` takes the rest. An `option` has a
   * value and a `flag` has none. Any of them can also be given by name, as `--name value`.
   */
  kind: "step" | "word" | "words" | "option" | "flag";
  help: string;
  required?: true;
  /** Its words are separate items, not one text. */
  list?: true;
  /** Its words are a login, a status or ids, so its own step is never the first of them. */
  terms?: true;
  /** What help calls an option's value. */
  value?: string;
}

export type Params = Record<string, Param>;

/** How a command is written and what it is for. Help and the command reference come from this. */
export interface Grammar<P extends Params = Params> {
  name: string;
  aliases?: string[];
  summary: string;
  /** The command that it is a short form of, under which `help` lists it. */
  spellingOf?: string;
  params: P;
  /** A last word "confirm" stands for `--force`, as in `complete 2 confirm`. */
  confirmable?: true;
}

export type Args<P extends Params> = {
  [Name in keyof P]: P[Name]["kind"] extends "flag"
    ? boolean
    :
        | (P[Name]["kind"] extends "step" ? StepView : string)
        | (P[Name]["required"] extends true ? never : undefined);
};

/** What a command has to say. Both forms are made on demand, since only one is shown. */
export interface Report {
  lines(): Line[];
  data(): object;
  /** The exit code, where output is given although something is wrong. */
  exitCode?: 1 | 2;
}

/** A command that works the same in a terminal, a comment and an MCP call. */
export interface Command<P extends Params = Params> extends Grammar<P> {
  /** Whether it may change files, which on GitHub takes write permission. */
  writes?: boolean | ((options: Options) => boolean);
  /** It makes no sense in a comment. */
  terminalOnly?: true;
  /** It is about a whole plan of the repository, which its first word names. */
  namesPlan?: true;
  /** Its STEP may be a list, as in `complete 7, 15`. It is then run for each. */
  takesSeveral?: true;
  /** It records a checkpoint, which hosts keep or show. */
  savesCheckpoint?: true;
  /**
   * In a comment, shares the text below the command out among its parameters, each of which it continues.
   * Without this, the reply says that the text was not used.
   */
  readBelow?(text: string): Record<string, string>;
  /** Its step is chosen for the caller, so it is run again as this other command, on that step. */
  repeatsAs?: string;
  /**
   * Whether a later plan has left it nothing to do. `step` is what has become of the step that it was about,
   * and `later` are the commands that were given after it.
   */
  isOvertaken?(step: StepView | undefined, then: StepName, later: GivenCommand[]): boolean;
  /** Throws a `Refusal` if a rule forbids it. */
  run(args: Args<P>, draft: Draft): Report;
}

export type Options = Record<string, string | boolean | undefined>;

/** A command as someone gave it, before its steps are looked up. */
export interface Invocation<C extends Grammar = Command> {
  command: C;
  words: string[];
  options: Options;
  /** What its author wrote below it in a comment. */
  below?: string;
  /** When it is run again: the steps that its words stood for. */
  steps?: GivenCommand["steps"];
}

export const defineCommand = <const P extends Params>(command: Command<P>): Command =>
  command as unknown as Command;

export const mayWrite = ({ command: { writes }, options }: Invocation): boolean =>
  typeof writes === "function" ? writes(options) : writes === true;

export const STEP = { kind: "step", required: true, help: "A position from 1, an id, or #issue" } as const;

/** Work on a step is overtaken by its completion. */
export const onceDone = (step: StepView | undefined): boolean => step?.status === "done";

export const forceFlag = (help: string) => ({ kind: "flag", help }) as const;

/** Taken by every command. */
export const COMMON_PARAMS: Params = {
  plan: { kind: "option", value: "NAME", help: "The plan, where there are several" },
};
