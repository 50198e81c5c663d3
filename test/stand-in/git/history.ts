import { type GitStore, readCommit } from "./store.ts";
import { findEntry } from "./trees.ts";

/** Every commit that `tip` reaches: newest first, and never a parent before its child. */
export function ancestry(git: GitStore, tip: string | undefined): string[] {
  if (!tip) return [];
  const children = new Map([[tip, 0]]);
  for (const oid of children.keys()) {
    for (const parent of readCommit(git, oid).parents) children.set(parent, (children.get(parent) ?? 0) + 1);
  }
  const ordered: string[] = [];
  const ready = [tip];
  for (let oid = ready.pop(); oid; oid = ready.pop()) {
    ordered.push(oid);
    for (const parent of readCommit(git, oid).parents) {
      children.set(parent, (children.get(parent) ?? 0) - 1);
      if (children.get(parent) === 0) ready.push(parent);
    }
    ready.sort((a, b) => readCommit(git, a).committer.at - readCommit(git, b).committer.at);
  }
  return ordered;
}

export const reaches = (git: GitStore, tip: string, ancestor: string): boolean =>
  readCommit(git, tip).parents.includes(ancestor) || ancestry(git, tip).includes(ancestor);

export interface Comparison {
  /** Commits that only the head has, oldest first. */
  ahead: string[];
  behindBy: number;
  mergeBase?: string;
  status: "ahead" | "behind" | "diverged" | "identical";
}

export function compare(git: GitStore, base: string | undefined, head: string): Comparison {
  const ofBase = new Set(ancestry(git, base));
  const ofHead = ancestry(git, head);
  const ahead = ofHead.filter((oid) => !ofBase.has(oid)).reverse();
  const behindBy = ofBase.size - (ofHead.length - ahead.length);
  const status =
    ahead.length > 0 ? (behindBy > 0 ? "diverged" : "ahead") : behindBy > 0 ? "behind" : "identical";
  return { ahead, behindBy, status, mergeBase: ofHead.find((oid) => ofBase.has(oid)) };
}

/** As `git log -- path`: at a merge, only a parent with the same content is followed, if there is one. */
export function pathHistory(git: GitStore, tip: string, path: string): string[] {
  const content = (oid: string) => findEntry(git, readCommit(git, oid).tree, path)?.oid;
  const followed = new Set([tip]);
  return ancestry(git, tip).filter((oid) => {
    if (!followed.has(oid)) return false;
    const { parents } = readCommit(git, oid);
    const same = parents.find((parent) => content(parent) === content(oid));
    for (const parent of same ? [same] : parents) followed.add(parent);
    return parents.length > 0 ? !same : content(oid) !== undefined;
  });
}

/** A branch, tag, ref or object id, with any `~N` and `^N` after it. */
export function resolveRevision(git: GitStore, revision: string, defaultBranch: string): string | undefined {
  const [, name = "", steps = ""] = /^(.*?)((?:[~^]\d*)*)$/s.exec(revision) ?? [];
  const ref = findRef(git, name === "HEAD" ? defaultBranch : name);
  let oid = ref ? git.refs.get(ref) : git.read(name) && name;
  for (const [, operator, digits] of steps.matchAll(/([~^])(\d*)/g)) {
    const count = Number(digits || 1);
    if (operator === "^" && count > 0) oid = oid && readCommit(git, oid).parents[count - 1];
    else for (let step = 0; step < count && oid; step++) oid = readCommit(git, oid).parents[0];
  }
  return oid;
}

export const findRef = (git: GitStore, name: string): string | undefined =>
  [name, `refs/${name}`, `refs/tags/${name}`, `refs/heads/${name}`].find((full) => git.refs.has(full));
