import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { privateByName, type Reason } from "../../../shared/loop/left-out.ts";
import { foldersAbove } from "../../../shared/plan/files.ts";
import { outputMatcher } from "../../../shared/plan/outputs.ts";
import { secretsIn } from "../../../shared/verify/secrets.ts";
import { records } from "../../git.ts";
import type { Loop } from "../loop.ts";
import { type Checkout, SUBMODULE_MODE } from "./checkout.ts";
import { contentHash, entryAt, identityAt, isRepository, uncommittedIn } from "./disk.ts";
import { ignoredBy } from "./ignored.ts";
import { isOwnFile } from "./merge.ts";

/** A work tree at one moment. */
export interface Snapshot {
  /** A commit, on no branch, of all that the loop may commit. */
  commit: string;
  /** The changes that it may not. */
  leftOut: Map<string, Reason>;
}

const MAX_SEARCHED_BYTES = 50_000_000;

/** Touches neither the files nor the real index. `then` gets an index that lists the snapshot. */
export function takeSnapshot(
  loop: Loop,
  checkout: Checkout,
  then?: (snapshot: Snapshot, index: Checkout) => void,
): Snapshot {
  const { tip } = loop.journal;
  const head = checkout.commitOf("HEAD");
  // What the agent staged or committed counts for nothing, since it may have forced an ignored file in.
  const base = head === tip ? tip : (checkout.ask("merge-base", "HEAD", tip) ?? tip);
  return checkout.withIndexOf(base, (index) => {
    const { edited, removed, added, submodules } = changesOnDisk(index);
    const leftOut = new Map<string, Reason>();
    const objection = objections(loop, checkout, base, added);
    const allowed = (paths: string[], change: Change): string[] =>
      paths.filter((path) => {
        const found = objection(path, change);
        if (found) leftOut.set(...found);
        return !found;
      });
    const moved = [...submodules].flatMap(([path, id]) => (hasChanged(checkout, path, id) ? path : []));
    index.updateIndex(["--force-remove", "--stdin"], allowed(removed, "removed"));
    index.updateIndex(
      ["--add", "--remove", "--replace", "--stdin"],
      [...allowed(edited, "edited"), ...allowed(added, "added"), ...allowed(moved, "submodule")],
    );
    const commit = checkout.commit(index.git("write-tree"), head, "Keep the work tree as it was left");
    then?.({ commit, leftOut }, index);
    return { commit, leftOut };
  });
}

type Change = "added" | "edited" | "removed" | "submodule";

/** How the disk differs from an index of the loop's own, even in files that git was told to overlook. */
export function changesOnDisk(
  index: Checkout,
): Record<"edited" | "removed" | "added" | "tracked", string[]> & { submodules: Map<string, string> } {
  const rows = records(index.git("ls-files", "-z", "-v", "--stage")).map((row) => {
    const [tag = "", mode, id = ""] = row.split(" ", 3);
    return { tag, mode, id, path: row.slice(row.indexOf("\t") + 1) };
  });
  const tagged = (tags: RegExp): string[] => rows.flatMap(({ tag, path }) => (tags.test(tag) ? path : []));
  index.updateIndex(["--no-assume-unchanged", "--stdin"], tagged(/[a-z]/));
  // A sparse checkout marks the files that it leaves off the disk in the same way.
  const present = tagged(/s/i).filter((path) => entryAt(index.folder, path));
  index.updateIndex(["--no-skip-worktree", "--stdin"], present);
  index.attempt(["update-index", "-q", "--ignore-submodules", "--refresh"]);

  const submodules = new Map(
    rows.flatMap(({ mode, id, path }) => (mode === SUBMODULE_MODE ? [[path, id]] : [])),
  );
  const differing = index.git("diff-files", "-z", "--name-status", "--ignore-submodules=dirty");
  const [edited, removed]: [string[], string[]] = [[], []];
  for (const [, status, path = ""] of differing.matchAll(/(\w)\0([^\0]+)\0/g)) {
    if (status === "D") removed.push(path);
    else if (!submodules.has(path)) edited.push(path);
  }
  const others = records(index.git("ls-files", "-z", "--others", "--exclude-standard"));
  const added = others.map((path) => path.replace(/\/$/, ""));
  return { edited, removed, added, submodules, tracked: tagged(/./) };
}

function hasChanged(checkout: Checkout, submodule: string, id: string): boolean {
  const folder = join(checkout.folder, submodule);
  const entry = entryAt(folder);
  if (!entry?.isDirectory()) return entry !== undefined;
  // git does not look into the folder of a submodule that was never cloned.
  if (!isRepository(folder)) return readdirSync(folder).length > 0;
  const nested = checkout.at(folder);
  return nested.commitOf("HEAD") !== id || uncommittedIn(nested).length > 0;
}

/** Whether a commit that points to this repository's HEAD gives everyone all that is in it. */
function isPublishedSubmodule(checkout: Checkout, path: string): boolean {
  const nested = checkout.at(join(checkout.folder, path));
  const declared = records(checkout.ask("config", "-z", "--file", ".gitmodules", "--get-regexp", "\\.path$"));
  return (
    declared.some((row) => row.endsWith(`\n${path}`)) &&
    isRepository(nested.folder) &&
    nested.ask("rev-list", "-1", "HEAD", "--not", "--remotes") === "" &&
    uncommittedIn(nested).length === 0
  );
}

/** Returns a test of whether a change must be left out: under which path, and why. */
function objections(
  loop: Loop,
  checkout: Checkout,
  base: string,
  added: string[],
): (path: string, change: Change) => [string, Reason] | undefined {
  const atHome = checkout.folder === loop.setup.home.folder;
  const ignored = new Set(loop.journal.ignored);
  const unignored = new Set(ignoredBy(loop.journal.ignoreRules, loop.setup.home, added));
  const isAskedFor = outputMatcher(loop.journal.ignoredOutputs);
  const identities = new Set<string | undefined>(loop.journal.ignoredIdentities);
  const uncommitted = new Map(loop.journal.uncommitted);
  // A worktree's file in the place of one of these folders would push out what a person has in it.
  const occupied = new Set(atHome ? [] : [...ignored, ...uncommitted.keys()].flatMap(foldersAbove));

  function addsSecret(path: string, change: Change): boolean {
    const found = secretsIn(readFileSync(join(checkout.folder, path), "utf8"), loop.secrets);
    if (found.length === 0 || change === "added") return found.length > 0;
    const before = checkout.attempt(["cat-file", "blob", `${base}:${path}`]).stdout.toString();
    return found.some((secret) => !before.includes(secret));
  }

  return (path, change) => {
    const lineage = change === "added" ? [...foldersAbove(path), path] : [path];
    if (lineage.some((each) => uncommitted.has(each))) {
      const untouched =
        atHome && (change === "added" || uncommitted.get(path) === contentHash(checkout, path));
      return [path, untouched ? "uncommitted" : "overlap"];
    }
    if (change === "removed") return undefined;
    if (change === "added") {
      const wasIgnored = lineage.find((each) => ignored.has(each));
      if (wasIgnored) return [wasIgnored, "ignored"];
      const named = privateByName(path);
      if (named) return named;
      const moved = lineage.find((each) => identities.has(identityAt(checkout.folder, each)));
      if (moved) return [moved, "ignored"];
      if (unignored.has(path) && !isAskedFor(path)) return [path, "ignored"];
      if (occupied.has(path)) return [path, "overlap"];
    }
    const entry = entryAt(checkout.folder, path);
    if (!entry) return path.includes("\uFFFD") ? [path, "misnamed"] : undefined;
    if (change === "submodule" || entry.isDirectory())
      return isPublishedSubmodule(checkout, path) ? undefined : [path, "repository"];
    // The loop writes the plans itself, and takes any token out of them.
    const searchable = entry.isFile() && entry.size <= MAX_SEARCHED_BYTES && !isOwnFile(path);
    return searchable && addsSecret(path, change) ? [path, "token"] : undefined;
  };
}
