import { join } from "node:path";
import { foldersAbove } from "../../../shared/plan/files.ts";
import type { Loop } from "../loop.ts";
import { ABSENT_MODE, type Checkout, SUBMODULE_MODE } from "./checkout.ts";
import { entryAt, move } from "./disk.ts";
import { awaitGitLocks } from "./locks.ts";
import { type Snapshot, takeSnapshot } from "./snapshot.ts";

/** The only code that changes a work tree's files or HEAD. It never forces: what is in the way is kept. */
export class WorkingCopy {
  readonly checkout: Checkout;
  /** The tree that the loop last saw or put on disk. Any other change there is someone else's. */
  shown: string;
  readonly #loop: Loop;
  #candidate: string | undefined;

  constructor(loop: Loop, checkout = loop.setup.home, shown = loop.journal.plans) {
    this.#loop = loop;
    this.checkout = checkout;
    this.shown = shown;
  }

  get isHome(): boolean {
    return this.checkout.folder === this.#loop.setup.home.folder;
  }

  /** Takes what is on disk as the work in hand. */
  snapshot(): Snapshot {
    const snapshot = takeSnapshot(this.#loop, this.checkout);
    this.shown = snapshot.commit;
    return snapshot;
  }

  /** Writes the files in which `tree` differs from what was shown, and no others. Safe to repeat. */
  show(tree: string): void {
    const { checkout, shown } = this;
    const wanted = new Set(checkout.changedPaths(shown, tree));
    if (wanted.size > 0) {
      takeSnapshot(this.#loop, checkout, (present, index) => {
        const target = checkout.withPathsOf(present.commit, tree, (path) => wanted.has(path));
        this.#keepWhatIsInTheWay(present, index, target);
        index.git("read-tree", "-m", "-u", "--no-sparse-checkout", present.commit, target);
      });
    }
    this.shown = tree;
  }

  #keepWhatIsInTheWay({ commit, leftOut }: Snapshot, index: Checkout, target: string): void {
    const { checkout } = this;
    const writes = checkout.differences(commit, target);
    const edited = new Set(checkout.changedPaths(this.shown, commit));
    if (writes.some(({ path }) => edited.has(path)))
      this.#loop.notices.add(
        `Files changed while the loop wrote them. They are at ${checkout.keep(commit)}.`,
      );

    const replaced = new Set(writes.flatMap(({ path, oldMode }) => (oldMode === ABSENT_MODE ? [] : path)));
    const blocks = (path: string): boolean =>
      !replaced.has(path) && entryAt(checkout.folder, path)?.isDirectory() === false;
    const holdsOthers = (path: string): boolean =>
      entryAt(checkout.folder, path) !== undefined &&
      index.git("--literal-pathspecs", "ls-files", "--others", "--", path) !== "";
    for (const { path, oldMode, mode } of writes) {
      if (mode === SUBMODULE_MODE || oldMode === SUBMODULE_MODE) continue;
      const isNew = oldMode === ABSENT_MODE;
      const taken = isNew ? holdsOthers(path) : leftOut.has(path) && entryAt(checkout.folder, path);
      const obstacle = foldersAbove(path).find(blocks) ?? (taken ? path : undefined);
      if (obstacle === undefined) continue;
      const kept = join(this.#loop.keptFolder(commit.slice(0, 10)), obstacle);
      move(join(checkout.folder, obstacle), kept);
      this.#loop.notices.add(`${obstacle} was in the way of a committed file, and is now ${kept}.`);
    }
  }

  /** Shows `tree` as a commit on no branch, so that checks find a clean work tree. */
  async showAsCommit(tree: string): Promise<void> {
    const candidate = this.checkout.commit(tree, this.#loop.journal.tip, "Keep work that awaits its check");
    this.show(tree);
    await this.setHead(candidate, false);
    this.#candidate = candidate;
  }

  /** Moves HEAD and the index, and at home the loop's branch. Commits that this would strand are kept. */
  async setHead(commit: string, onBranch = this.isHome): Promise<void> {
    const { checkout } = this;
    const ref = `refs/heads/${this.#loop.journal.branch}`;
    await awaitGitLocks(this.#loop, checkout);
    const old = checkout.commitOf(onBranch ? ref : "HEAD");
    for (const left of new Set([old, checkout.commitOf("HEAD")])) {
      if (!left || left === this.#candidate || checkout.contains(commit, left)) continue;
      const holders = checkout.git("for-each-ref", "--format=%(refname)", "--contains", left).split("\n");
      if (!holders.some((holder) => holder && holder !== ref))
        this.#loop.notices.add(`Commits that the loop did not make are kept at ${checkout.keep(left)}.`);
    }
    if (onBranch) {
      checkout.git("update-ref", "-m", "stepsync", ref, commit, old ?? "");
      checkout.git("symbolic-ref", "HEAD", ref);
    } else checkout.git("update-ref", "--no-deref", "HEAD", commit);
    checkout.git("reset", "--quiet");
  }
}
