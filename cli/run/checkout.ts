import type { SpawnSyncReturns } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Refusal } from "../../shared/commands/refusal.ts";
import type { FileChange, Files } from "../../shared/plan/files.ts";
import { records, spawnGit, treeFiles } from "../git.ts";

const TIMEOUT_MS = 5 * 60_000;

/** Git in one work tree. A failure throws: the loop must never take it for an empty answer. */
export class Checkout {
  readonly folder: string;
  readonly #env: NodeJS.ProcessEnv;

  constructor(folder: string, env: NodeJS.ProcessEnv) {
    this.folder = folder;
    this.#env = { ...env, GIT_TERMINAL_PROMPT: "0" };
  }

  attempt(args: string[], input = ""): SpawnSyncReturns<Buffer> {
    // Detached, so that neither Ctrl-C nor the loop's death stops git halfway through a write.
    const options = { env: this.#env, input, detached: true, timeout: TIMEOUT_MS };
    return spawnGit(this.folder, args, { ...options, maxBuffer: Number.POSITIVE_INFINITY });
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

  get changes(): string {
    return this.git("status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=dirty");
  }

  contains(commit: string, ancestor: string): boolean {
    return this.ask("merge-base", "--is-ancestor", ancestor, commit) !== undefined;
  }

  /** The paths that differ between two commits or trees. */
  differences(from: string, to: string): string[] {
    return records(this.git("diff-tree", "-r", "-z", "--name-only", from, to));
  }

  files(tree: string): Files {
    return treeFiles(tree, (args) => this.#bytes(args));
  }

  /** Stages all that is in the work tree, and returns it as a tree. */
  stageAll(): string {
    this.git("add", "--all");
    return this.git("write-tree");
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

  /** `tree` with the `chosen` paths as `source` has them, or lacks them. A commit may stand for its tree. */
  withPathsOf(tree: string, source: string, chosen: (path: string) => boolean): string {
    const rows = this.git("diff-tree", "-r", "-z", tree, source).matchAll(
      /:\d+ (\d+) \w+ (\w+) \w+\0([^\0]+)\0/g,
    );
    const entries = [...rows].flatMap(([, mode, id, path = ""]) =>
      chosen(path) ? `${mode} ${id}\t${path}` : [],
    );
    return this.#withEntries(tree, entries);
  }

  /** Works in an index of its own: the real one must go on listing every file that is on disk. */
  #withEntries(tree: string, entries: string[]): string {
    if (entries.length === 0) return tree;
    const scratch = mkdtempSync(join(tmpdir(), "stepsync-index-"));
    try {
      const aside = new Checkout(this.folder, { ...this.#env, GIT_INDEX_FILE: join(scratch, "index") });
      aside.git("read-tree", tree);
      aside.#bytes(["update-index", "-z", "--index-info"], entries.map((entry) => `${entry}\0`).join(""));
      return aside.git("write-tree");
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  }

  /** Makes a commit, and moves no branch. */
  commit(tree: string, parent: string | undefined, message: string, ...flags: string[]): string {
    const args = ["commit-tree", ...flags, ...(parent ? ["-p", parent] : []), `${tree}^{tree}`];
    return this.#bytes(args, `${message}\n`).toString().trim();
  }

  /** Makes the work tree match `commit`, on `branch` or on none. Stage and commit what is there first. */
  moveTo(commit: string, branch?: string): void {
    const where = branch ? ["-B", branch] : ["--detach"];
    this.git("-c", "core.hooksPath=/dev/null", "checkout", "--quiet", "--force", ...where, commit);
  }
}
