import { diff3Merge } from "node-diff3";
import { compare } from "./history.ts";
import { isBinary } from "./objects.ts";
import { type GitStore, readBlob, readCommit } from "./store.ts";
import { diffTrees, editTree, findEntry, type TreeEdits } from "./trees.ts";

/**
 * The tree that merging two commits gives, or undefined if they conflict. Renames are not followed.
 * With the parent of `theirs` as the base, it is a cherry-pick.
 */
export function mergeTrees(
  git: GitStore,
  ours: string,
  theirs: string,
  mergeBase = compare(git, ours, theirs).mergeBase,
): string | undefined {
  if (!mergeBase) return undefined;
  const ourTree = readCommit(git, ours).tree;
  const edits: TreeEdits = new Map();
  const changes = diffTrees(git, readCommit(git, mergeBase).tree, readCommit(git, theirs).tree);
  for (const { path, before, after } of changes) {
    const current = findEntry(git, ourTree, path);
    if (current?.oid === before?.oid || current?.oid === after?.oid) {
      edits.set(path, after);
      continue;
    }
    const bytes = current && after && mergeText([current, before, after].map((e) => readBlob(git, e?.oid)));
    if (!bytes) return undefined;
    edits.set(path, { mode: after.mode, oid: git.write({ type: "blob", bytes }) });
  }
  return editTree(git, ourTree, edits);
}

function mergeText(sides: Buffer[]): Buffer | undefined {
  if (sides.some(isBinary)) return undefined;
  const [ours = [], base = [], theirs = []] = sides.map((side) => side.toString("latin1").split(/(?<=\n)/));
  const regions = diff3Merge(ours, base, theirs);
  if (regions.some((region) => region.conflict)) return undefined;
  return Buffer.from(regions.flatMap((region) => region.ok ?? []).join(""), "latin1");
}
