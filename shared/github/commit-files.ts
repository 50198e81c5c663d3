import { type Files, parentOf } from "../plan/files.ts";
import { ARCHIVE_FOLDER, PLANS_FOLDER } from "../plan/project-file.ts";
import { SETTINGS_PATH } from "../plan/settings.ts";
import { filesOf } from "../plan/tree.ts";
import { BLOB, type RawBlob } from "./blobs.ts";
import { type GitHub, literal } from "./client.ts";
import { CommitHistory } from "./commit-history.ts";
import { CommitTree, ENTRIES, type RawFolder } from "./commit-tree.ts";
import { type Loader, NotLoaded } from "./loader.ts";
import { untilFound } from "./new-objects.ts";

type Found<T> = { object: T | null } | null;

export interface RawCommit {
  oid: string;
  committedDate: string;
  tree: RawFolder;
  abovePlans: Found<RawFolder>;
  plans: Found<RawFolder>;
  archive: Found<RawFolder>;
  aboveSettings: Found<RawFolder>;
  settings: Found<RawBlob>;
}

/**
 * The files hang from the commit, so that they cannot belong to a later head than its `oid`.
 * The folders above them tell a path that is absent from one that goes through a link.
 */
export const COMMIT = `... on Commit {
  oid committedDate
  tree { ${ENTRIES} }
  abovePlans: file(path: "${parentOf(PLANS_FOLDER)}") { object { ${ENTRIES} } }
  plans: file(path: "${PLANS_FOLDER}") { object { ... on Tree { entries { name mode oid object { ${BLOB} } } } } }
  archive: file(path: "${ARCHIVE_FOLDER}") { object { ${ENTRIES} } }
  aboveSettings: file(path: "${parentOf(SETTINGS_PATH)}") { object { ${ENTRIES} } }
  settings: file(path: "${SETTINGS_PATH}") { object { ${BLOB} } }
}`;

/** While `settle` is in its work: whatever lacked something. */
let lacking: Set<Loader> | undefined;

/**
 * Runs pure code that reads `CommitFiles`, fetching what it turns out to need and running it again.
 * Questions about outputs get a guess at first, so that one run finds all of them. Such a run's result is dropped.
 */
export async function settle<T>(work: () => T | Promise<T>): Promise<T> {
  for (;;) {
    const loaders = new Set<Loader>();
    try {
      const result = await noting(loaders, work);
      if (loaders.size === 0) return result;
    } catch (thrown) {
      if (thrown instanceof NotLoaded) loaders.add(thrown.loader);
      if (loaders.size === 0) throw thrown;
    }
    await Promise.all([...loaders].map((loader) => loader.load()));
  }
}

function noting<T>(loaders: Set<Loader>, work: () => T): T {
  const outer = lacking;
  lacking = loaders;
  try {
    return work();
  } finally {
    lacking = outer;
  }
}

/** Lets `settle`'s work go on with a guess. Anywhere else, nothing would throw the guess away. */
function orGuess<T>(work: () => T, guess: T): T {
  try {
    return work();
  } catch (thrown) {
    if (!(thrown instanceof NotLoaded && lacking)) throw thrown;
    lacking.add(thrown.loader);
    return guess;
  }
}

/** The commits that a run has looked at, so that histories which meet share what is fetched. */
const momentsOf = new WeakMap<GitHub, Map<string, Files>>();

/** The files of one commit on GitHub, or of its id. What has not been fetched is never taken to be absent. */
export function filesAt(github: GitHub, commit: RawCommit | string): Files {
  const oid = typeof commit === "string" ? commit : commit.oid;
  const tree = new CommitTree(github, oid);
  if (typeof commit !== "string") {
    tree.setFolder("", commit.tree);
    tree.setFolder(parentOf(PLANS_FOLDER), commit.abovePlans?.object);
    tree.setFolder(PLANS_FOLDER, commit.plans?.object);
    tree.setFolder(ARCHIVE_FOLDER, commit.archive?.object);
    tree.setFolder(parentOf(SETTINGS_PATH), commit.aboveSettings?.object);
    tree.setBlob(SETTINGS_PATH, commit.settings?.object);
  }
  const moments = momentsOf.get(github) ?? new Map<string, Files>();
  const at = (other: string): Files =>
    other === oid ? files : (moments.get(other) ?? filesAt(github, other));
  const files: Files = { ...fetchingAhead(tree), history: new CommitHistory(github, oid, at) };
  momentsOf.set(github, moments.set(oid, files));
  return files;
}

/** Each question wants all that it may lead to, so that it takes few requests. */
function fetchingAhead(tree: CommitTree): Files {
  const files = filesOf(tree);
  const kind: Files["kind"] = (path) => files.kind(tree.approach(path, false));
  const walk: Files["walk"] = (folder, matches) => {
    const real = kind(folder) === "folder" ? files.realPath(folder) : undefined;
    if (real === "" || (real && tree.typeOf(real) === "folder")) tree.approachBelow(real);
    return files.walk(folder, matches);
  };
  return {
    ...files,
    read: (path) => files.read(tree.approach(path, true)),
    peek: (path) => files.peek(tree.approach(path, true)),
    expect(paths) {
      for (const path of paths) orGuess(() => tree.expect(path), undefined);
    },
    // Both guess that something is there, since a search for a missing output would stop at the first.
    kind: (path) => orGuess(() => kind(path), "file"),
    walk: (folder, matches) => orGuess(() => walk(folder, matches), [folder]),
  };
}

export async function readBranchHead(github: GitHub, name: string): Promise<RawCommit | undefined> {
  const field = `ref(qualifiedName: ${literal(`refs/heads/${name}`)}) { target { ${COMMIT} } }`;
  return (await github.read<{ target: RawCommit } | null>(field, 10))?.target;
}

/** There may be none after a force push. */
export const readCommit = (github: GitHub, oid: string): Promise<RawCommit | null> =>
  github.remember(`commit ${oid}`, () =>
    untilFound(github, () => github.read<RawCommit | null>(`object(oid: ${literal(oid)}) { ${COMMIT} }`, 10)),
  );
