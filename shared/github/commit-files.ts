import { type Files, type PathTest, parentOf } from "../plan/files.ts";
import { ARCHIVE_FOLDER, PLANS_FOLDER } from "../plan/project-file.ts";
import { SETTINGS_PATH } from "../plan/settings.ts";
import { filesOf } from "../plan/tree.ts";
import { type GitHub, literal } from "./client.ts";
import { CommitHistory } from "./commit-history.ts";
import {
  BLOB,
  CommitTree,
  ENTRIES,
  type Loader,
  NotLoaded,
  type RawBlob,
  type RawFolder,
} from "./commit-tree.ts";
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
function guessAfter<T>(thrown: unknown, guess: T): T {
  if (!(thrown instanceof NotLoaded && lacking)) throw thrown;
  lacking.add(thrown.loader);
  return guess;
}

/** The commits that a run has looked at, so that histories which meet share what is fetched. */
const momentsOf = new WeakMap<GitHub, Map<string, CommitFiles>>();

/** The files of one commit on GitHub. What has not been fetched is never taken to be absent. */
export class CommitFiles implements Files {
  readonly #tree: CommitTree;
  readonly #files: Files;

  readonly history: CommitHistory;

  /** Of a commit that is given by its id, nothing is known yet. */
  constructor(github: GitHub, commit: RawCommit | string) {
    const oid = typeof commit === "string" ? commit : commit.oid;
    this.#tree = new CommitTree(github, oid);
    this.#files = filesOf(this.#tree);
    const moments = momentsOf.get(github) ?? new Map<string, CommitFiles>();
    momentsOf.set(github, moments.set(oid, this));
    this.history = new CommitHistory(github, oid, (other) =>
      other === oid ? this : (moments.get(other) ?? new CommitFiles(github, other)),
    );
    if (typeof commit !== "string") this.#learn(commit);
  }

  #learn(commit: RawCommit): void {
    const tree = this.#tree;
    tree.setFolder("", commit.tree);
    tree.setFolder(parentOf(PLANS_FOLDER), commit.abovePlans?.object);
    tree.setFolder(PLANS_FOLDER, commit.plans?.object);
    tree.setFolder(ARCHIVE_FOLDER, commit.archive?.object);
    tree.setFolder(parentOf(SETTINGS_PATH), commit.aboveSettings?.object);
    tree.setBlob(SETTINGS_PATH, commit.settings?.object);
  }

  read(path: string): string | undefined {
    this.#tree.approach(path, true);
    return this.#files.read(path);
  }

  peek(path: string): string | undefined {
    this.#tree.approach(path, true);
    return this.#files.peek(path);
  }

  ids(paths: string[]): (string | undefined)[] {
    return this.#files.ids(paths);
  }

  expect(paths: string[]): void {
    for (const path of paths) {
      try {
        this.#tree.expect(path);
      } catch (thrown) {
        guessAfter(thrown, undefined);
      }
    }
  }

  list(folder: string): string[] {
    return this.#files.list(folder);
  }

  realPath(path: string): string {
    return this.#files.realPath(path);
  }

  whyAbsent(path: string, matches?: PathTest): string | undefined {
    return this.#files.whyAbsent(path, matches);
  }

  // Both guess that something is there, since a search for a missing output would stop at the first.
  kind(path: string): "file" | "folder" | undefined {
    try {
      this.#tree.approach(path, false);
      return this.#files.kind(path);
    } catch (thrown) {
      return guessAfter(thrown, "file");
    }
  }

  *walk(folder: string, matches?: PathTest): Generator<string> {
    try {
      this.#tree.approach(folder, false);
      const real = this.#files.kind(folder) === "folder" ? this.#files.realPath(folder) : undefined;
      if (real === "" || (real && this.#tree.typeOf(real) === "folder")) this.#tree.approachBelow(real);
      yield* this.#files.walk(folder, matches);
    } catch (thrown) {
      yield guessAfter(thrown, folder);
    }
  }
}

export async function readBranchHead(github: GitHub, name: string): Promise<RawCommit | undefined> {
  const field = `ref(qualifiedName: ${literal(`refs/heads/${name}`)}) { target { ${COMMIT} } }`;
  return (await github.read<{ target: RawCommit } | null>(field, 10))?.target;
}

const NO_COMMIT = new Error("GitHub has no such commit.");

/** There may be none after a force push. That answer is not remembered, since the commit may only be new. */
export async function readCommit(github: GitHub, oid: string): Promise<RawCommit | null> {
  const field = `object(oid: ${literal(oid)}) { ${COMMIT} }`;
  const ask = async (): Promise<RawCommit> =>
    (await untilFound(github, () => github.read<RawCommit | null>(field, 10))) ?? Promise.reject(NO_COMMIT);
  try {
    return await github.remember(`commit ${oid}`, ask);
  } catch (thrown) {
    if (thrown === NO_COMMIT) return null;
    throw thrown;
  }
}
