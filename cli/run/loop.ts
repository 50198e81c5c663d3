import { Draft } from "../../shared/commands/draft.ts";
import { openWorkspace } from "../../shared/formats/open-workspace.ts";
import type { Tally } from "../../shared/loop/schedule.ts";
import type { Workspace } from "../../shared/plan/workspace.ts";
import type { Shell } from "../../shared/verify/shell.ts";
import { localContext } from "../local.ts";
import { print, type Terminal } from "../terminal.ts";
import type { Checkout } from "./checkout.ts";
import { type Journal, writeJournal } from "./journal.ts";
import type { RunOptions } from "./options.ts";

export interface Setup {
  /** The work tree that the loop was started in. */
  home: Checkout;
  /** The loop's own folder, inside the git folder. */
  folder: string;
  options: RunOptions;
  /** Its environment has `stepsync` on the path, and its `stdout` takes the progress. */
  terminal: Terminal;
  signal: AbortSignal;
  /** Aborts the signal. */
  stopAgents(): void;
}

/** What the parts of one `stepsync run` share. */
export class Loop {
  readonly setup: Setup;
  readonly journal: Journal;
  /** How many agents it has started. */
  started = 0;
  /** The ids of the steps that it has finished. */
  readonly finished = new Set<string>();
  /** What the account must mention. */
  readonly notices = new Set<string>();
  #read: { commit: string; workspace: Promise<Workspace> } | undefined;

  constructor(setup: Setup, journal: Journal) {
    this.setup = setup;
    this.journal = journal;
  }

  save(change: Partial<Journal> = {}): void {
    writeJournal(this.setup.folder, Object.assign(this.journal, change));
  }

  say(text: string): void {
    const { terminal } = this.setup;
    print(terminal, terminal.stdout, [[`${new Date().toTimeString().slice(0, 8)} ${text}`]]);
  }

  /** The plans as one of the loop's commits has them. */
  async draft(commit = this.journal.tip): Promise<Draft> {
    const { home, terminal } = this.setup;
    const read =
      this.#read?.commit === commit ? this.#read : { commit, workspace: openWorkspace(home.files(commit)) };
    this.#read = read;
    const draft = new Draft(await read.workspace, localContext(home.folder, terminal));
    draft.planOption = this.journal.plan;
    return draft;
  }

  tally(step: string): Tally {
    const { tallies, plan } = this.journal;
    const tally = tallies[`${plan}/${step}`] ?? { runs: 0, idle: 0, reason: "" };
    tallies[`${plan}/${step}`] = tally;
    return tally;
  }

  shell(cwd: string, variables: Record<string, string> = {}): Shell {
    const { terminal, signal } = this.setup;
    const onGuard = (pid: number): void =>
      this.save({ guards: [...this.journal.guards.filter(isAlive), pid] });
    return { cwd, env: { ...terminal.env, ...variables }, signal, onGuard };
  }
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
