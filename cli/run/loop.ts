import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { Draft } from "../../shared/commands/draft.ts";
import { openWorkspace } from "../../shared/formats/open-workspace.ts";
import { Availability } from "../../shared/loop/outage.ts";
import type { Tally } from "../../shared/loop/schedule.ts";
import { Spending } from "../../shared/loop/spending.ts";
import { type Progress, withProgress } from "../../shared/pending/overlay.ts";
import type { Workspace } from "../../shared/plan/workspace.ts";
import { secretValues, withoutSecrets } from "../../shared/verify/secrets.ts";
import type { Shell } from "../../shared/verify/shell.ts";
import { localContext } from "../local.ts";
import { fetchedProgress } from "../pending/fetched.ts";
import { print, type Terminal } from "../terminal.ts";
import type { Checkout } from "./git/checkout.ts";
import { contentHash, entryAt } from "./git/disk.ts";
import { definesPlans } from "./git/merge.ts";
import { type Journal, writeJournal } from "./journal.ts";
import type { RunOptions } from "./options.ts";

const CLOCK_SLACK_MS = 20;

export type Halt = "setup-failed" | "max-cost" | "agent-unavailable";

export interface Setup {
  /** The work tree that the loop was started in. Its git has no secrets in its environment. */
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
  /** How many of those were unavailable. They do not count towards `--max-runs`. */
  excused = 0;
  setupFailed = false;
  readonly availability: Availability;
  readonly spending: Spending;
  /** The tip before any of this loop's agents ran. */
  readonly firstTip: string;
  /** The ids of the steps that it has finished. */
  readonly finished = new Set<string>();
  /** What the account must mention. */
  readonly notices = new Set<string>();
  /** The user's tokens, which no commit may hold. */
  secrets: string[];
  /** What was pending on GitHub when the loop began. It goes by that, and writes none of it. */
  readonly progress: Promise<Progress>;
  #read: { commit: string; workspace: Promise<Workspace> } | undefined;

  constructor(setup: Setup, journal: Journal) {
    this.setup = setup;
    this.journal = journal;
    this.availability = new Availability(setup.options);
    this.spending = new Spending(setup.options.maxCostUsd);
    this.firstTip = journal.tip;
    this.progress = fetchedProgress(setup.home.folder);
    this.secrets = secretValues(setup.terminal.env);
    this.noteSecrets();
  }

  /** Adds the values in the `.env` files that git ignores. */
  noteSecrets(): void {
    const values = this.journal.ignored
      .map((path) => join(this.setup.home.folder, path))
      .filter((path) => /\/\.env(\.[\w.]+)?$/.test(path) && entryAt(path)?.isFile())
      .flatMap((path) => secretValues(parseEnv(readFileSync(path, "utf8")) as NodeJS.ProcessEnv));
    this.secrets = [...new Set([...this.secrets, ...values])];
  }

  /** Why no more agents may start, if that is so. */
  get halt(): Halt | undefined {
    if (this.setupFailed) return "setup-failed";
    if (this.spending.capReached) return "max-cost";
    return this.availability.givenUp ? "agent-unavailable" : undefined;
  }

  save(change: Partial<Journal> = {}): void {
    writeJournal(this.setup.folder, Object.assign(this.journal, change));
  }

  say(text: string): void {
    const { terminal } = this.setup;
    print(terminal, terminal.stdout, [[`${new Date().toTimeString().slice(0, 8)} ${text}`]]);
  }

  /** The plans as one of the loop's commits has them. */
  async draft(commit = this.journal.plans): Promise<Draft> {
    const { home, terminal } = this.setup;
    const read =
      this.#read?.commit === commit ? this.#read : { commit, workspace: openWorkspace(home.files(commit)) };
    this.#read = read;
    const draft = new Draft(
      withProgress(await read.workspace, await this.progress),
      localContext(home.folder, terminal),
    );
    draft.planOption = this.journal.plan;
    return draft;
  }

  /** A step's name in the journal. */
  key(step: string): string {
    return `${this.journal.plan}/${step}`;
  }

  tally(step: string): Tally {
    const { tallies } = this.journal;
    const tally = tallies[this.key(step)] ?? { runs: 0, idle: 0, reason: "" };
    tallies[this.key(step)] = tally;
    return tally;
  }

  /** A folder for files that no commit can hold. */
  keptFolder(name: string): string {
    return join(this.setup.folder, "kept", name);
  }

  /** From now until the next landing, what changes in the loop's own work tree is an agent's or a check's work. */
  occupyHome(): void {
    // A file's time comes from a coarser clock, which may lag.
    this.save({ busySince: this.journal.busySince ?? Date.now() - CLOCK_SLACK_MS });
  }

  /** From now on these paths are never committed, and never written. */
  leaveUncommitted(checkout: Checkout, paths: string[]): void {
    const { uncommitted } = this.journal;
    const known = new Set(uncommitted.map(([path]) => path));
    const added = paths.filter((path) => !known.has(path));
    for (const path of added) uncommitted.push([path, contentHash(checkout, path)]);
    if (added.length > 0) this.save();
  }

  /** Of these changed paths at home, all but the plans and what agents left are people's. */
  leaveOutsideWork(workspace: Workspace, paths: string[]): void {
    const known = new Set([...this.journal.ignored, ...this.journal.leftOut.map(({ path }) => path)]);
    const theirs = paths.filter((path) => !known.has(path) && !definesPlans(workspace, path));
    this.leaveUncommitted(this.setup.home, theirs);
  }

  agentShell(cwd: string, variables: Record<string, string>): Shell {
    const { terminal, signal } = this.setup;
    const onGuard = (pid: number): void =>
      this.save({ guards: [...this.journal.guards.filter(isAlive), pid] });
    return { cwd, env: { ...terminal.env, ...variables }, signal, onGuard };
  }

  /** For `verify` commands and hooks. An agent can write both, so they get no more rights than it has. */
  checkShell(cwd: string, variables: Record<string, string> = {}): Shell {
    const { terminal, options } = this.setup;
    const env = { ...withoutSecrets(terminal.env, options.passEnv), ...variables };
    return { ...this.agentShell(cwd, {}), env, sandbox: options.sandbox, secrets: this.secrets };
  }
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
