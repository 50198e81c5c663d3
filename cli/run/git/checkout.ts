import type { SpawnSyncReturns } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { Refusal } from "../../../shared/commands/refusal.ts";
import type { FileChange, Files, History } from "../../../shared/plan/files.ts";
import { records, spawnGit, treeFiles } from "../../git.ts";
import { gitHistory } from "../../git-history.ts";
import { inScratchFolder } from "../../scratch.ts";

const TIMEOUT_MS = 5 * 60_000;

/** An agent can write hooks, so git never starts one itself. Nor does it reach into submodules. */
const SETTINGS = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "submodule.recurse=false"];

export const SUBMODULE_MODE = "160000";
export const ABSENT_MODE = "000000";

/** One path that differs between two trees. */
interface Difference {
  path: string;
  oldMode: string;
  mode: string;
  id: string;
}

/** Judging one run reads the same few trees many times. */
const KEPT_TREES = 8;

/** Git in one work tree. A failure throws: the loop must never take it for an empty answer. */
export class Checkout {
  readonly folder: string;
  readonly #env: NodeJS.ProcessEnv;
  readonly #trees = new Map<string, Files>();
  readonly #paths = new Map<string, string>();

  constructor(folder: string, env: NodeJS.ProcessEnv) {
    this.folder = folder;
    this.#env = { ...env, GIT_TERMINAL_PROMPT: "0" };
  }

  /** The same work tree with more variables. */
  with(variables: NodeJS.ProcessEnv): Checkout {
    return new Checkout(this.folder, { ...this.#env, ...variables });
  }

  /** Another work tree with the same variables. */
  at(folder: string): Checkout {
    return folder === this.folder ? this : new Checkout(folder, this.#env);
  }

  attempt(args: string[], input = "", settings = SETTINGS): SpawnSyncReturns<Buffer> {
    // Detached, so that neither Ctrl-C nor the loop's death stops git halfway through a write.
    const options = { env: this.#env, input, detached: true, timeout: TIMEOUT_MS };
    const all = [...settings.flatMap((setting) => ["-c", setting]), ...args];
    return spawnGit(this.folder, all, { ...options, maxBuffer: Number.POSITIVE_INFINITY });
  }

  #bytes(args: string[], input?: string): Buffer {
    const { status, stdout, stderr, error } = this.attempt(args, input);
    if (status === 0) return stdout;
    throw new Refusal(`git ${args[0]} failed: ${error?.message ?? stderr.toString().trim()}`);
  }

  git(...args: string[]): string {
    return this.#bytes(args).toString().trimEnd();
  }

  /** For questions, where failing is how git says no. */
  ask(...args: string[]): string | undefined {
    const { status, stdout } = this.attempt(args);
    return status === 0 ? stdout.toString().trimEnd() : undefined;
  }

  commitOf(ref: string): string | undefined {
    return this.ask("rev-parse", "--quiet", "--verify", `${ref}^{commit}`);
  }

  get branch(): string | undefined {
    return this.ask("branch", "--show-current") || undefined;
  }

  /** Where a file of git's own is, such as `index`. */
  gitPath(name: string): string {
    const path = this.#paths.get(name) ?? resolve(this.folder, this.git("rev-parse", "--git-path", name));
    this.#paths.set(name, path);
    return path;
  }

  get hooksFolder(): string {
    const { stdout } = this.attempt(["rev-parse", "--git-path", "hooks"], "", []);
    return resolve(this.folder, stdout.toString().trimEnd());
  }

  /** Rows such as `?? notes.txt`. A folder has no closing slash. */
  status(...flags: string[]): string[] {
    const common = ["--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty"];
    const rows = records(this.git("--no-optional-locks", "status", ...common, ...flags));
    return rows.map((row) => row.replace(/\/$/, ""));
  }

  /** Those of `paths` that git's rules ignore, tracked or not. */
  ignoredOf(paths: string[]): string[] {
    // Without the prefix, git would take a leading colon for pathspec magic.
    const input = paths.map((path) => `./${path}`).join("\0");
    const { status, stdout, stderr } = this.attempt(["check-ignore", "--no-index", "-z", "--stdin"], input);
    if (status !== 0 && status !== 1) throw new Refusal(`git check-ignore failed: ${stderr}`);
    return records(stdout).map((path) => path.slice(2));
  }

  contains(commit: string, ancestor: string): boolean {
    return commit === ancestor || this.ask("merge-base", "--is-ancestor", ancestor, commit) !== undefined;
  }

  /** What differs between two trees. Here and below, a commit may stand for its tree. */
  differences(from: string, to: string): Difference[] {
    if (from === to) return [];
    const rows = this.git("diff-tree", "-r", "-z", "--ignore-submodules=none", from, to);
    return [...rows.matchAll(/:(\d+) (\d+) \w+ (\w+) \w+\0([^\0]+)\0/g)].map(
      ([, oldMode = "", mode = "", id = "", path = ""]) => ({ path, oldMode, mode, id }),
    );
  }

  changedPaths(from: string, to: string): string[] {
    return this.differences(from, to).map(({ path }) => path);
  }

  files(tree: string): Files {
    const files = this.#trees.get(tree) ?? treeFiles(tree, (args) => this.#bytes(args));
    if (this.#trees.size >= KEPT_TREES) this.#trees.clear();
    // A name such as HEAD may come to mean other files.
    if (/^[0-9a-f]{40,}$/.test(tree)) this.#trees.set(tree, files);
    return files;
  }

  history(commit: string): History {
    const answer = (args: string[]): Buffer | undefined => {
      const { status, stdout } = this.attempt(args);
      return status === 0 ? stdout : undefined;
    };
    return { ...gitHistory(answer, commit), at: (other) => this.files(other) };
  }

  /** `tree` with the given files' texts. */
  withTexts(tree: string, changes: FileChange[]): string {
    const blob = (text: string): string =>
      this.#bytes(["hash-object", "-w", "--stdin"], text).toString().trim();
    return this.#withEntries(
      tree,
      changes.flatMap(({ path, text }) => (text ? `100644 ${blob(text)}\t${path}` : [])),
    );
  }

  /** `tree` with the `chosen` paths as `source` has them, or lacks them. */
  withPathsOf(tree: string, source: string, chosen: (path: string) => boolean): string {
    const entries = this.differences(tree, source).flatMap(({ mode, id, path }) =>
      chosen(path) ? `${mode} ${id}\t${path}` : [],
    );
    return this.#withEntries(tree, entries);
  }

  #withEntries(tree: string, entries: string[]): string {
    if (entries.length === 0) return tree;
    return this.withIndexOf(tree, (aside) => {
      aside.updateIndex(["--index-info"], entries);
      return aside.git("write-tree");
    });
  }

  /** Writes an index that lists `tree`. It starts from the real one, so that git need not read every file again. */
  writeIndex(tree: string, file: string): Checkout {
    const real = this.gitPath("index");
    if (existsSync(real)) cpSync(real, file, { preserveTimestamps: true });
    const aside = this.with({ GIT_INDEX_FILE: file });
    aside.git("read-tree", "-i", "--reset", tree);
    return aside;
  }

  /** Works in an index of its own: a person may be using the real one. */
  withIndexOf<T>(tree: string, work: (aside: Checkout) => T): T {
    return inScratchFolder((folder) => work(this.writeIndex(tree, join(folder, "index"))));
  }

  updateIndex(flags: string[], rows: string[]): void {
    if (rows.length > 0) this.#bytes(["update-index", "-z", ...flags], `${rows.join("\0")}\0`);
  }

  /** Makes a commit, and moves no branch. */
  commit(tree: string, parent: string | undefined, message: string, ...flags: string[]): string {
    const args = ["commit-tree", ...flags, ...(parent ? ["-p", parent] : []), `${tree}^{tree}`];
    return this.#bytes(args, `${message}\n`).toString().trim();
  }

  /** Keeps a commit from being pruned, on a ref that is never pushed, and returns its name. */
  keep(commit: string): string {
    const ref = `refs/stepsync/kept/${commit.slice(0, 10)}`;
    this.git("update-ref", ref, commit);
    return ref;
  }
}
