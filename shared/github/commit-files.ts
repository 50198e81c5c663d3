import { posix } from "node:path";
import { checkSize, decode, type Files } from "../plan/files.ts";
import { UnreadableFile } from "../plan/problem.ts";
import { ARCHIVE_FOLDER, PLANS_FOLDER } from "../plan/project-file.ts";
import { SETTINGS_PATH } from "../plan/settings.ts";
import { type GitHub, literal } from "./client.ts";

interface Blob {
  oid: string;
  byteSize: number;
  text: string | null;
}

interface Entry {
  name: string;
  type: string;
  oid: string;
  object?: Partial<Blob> | null;
}

type Found<T> = { object: Partial<T> | null } | null;

export interface RawCommit {
  oid: string;
  committedDate: string;
  plans: Found<{ entries: Entry[] }>;
  archive: Found<{ entries: Entry[] }>;
  settings: Found<Blob>;
}

const BLOB = "... on Blob { oid byteSize text }";
const ENTRIES = "... on Tree { entries { name type oid } }";

/** The files hang from the commit, so that they cannot belong to a later head than its `oid`. */
export const COMMIT = `... on Commit {
  oid committedDate
  plans: file(path: "${PLANS_FOLDER}") { object { ... on Tree { entries { name type oid object { ${BLOB} } } } } }
  archive: file(path: "${ARCHIVE_FOLDER}") { object { ${ENTRIES} } }
  settings: file(path: "${SETTINGS_PATH}") { object { ${BLOB} } }
}`;

class NotLoaded extends Error {
  readonly load: () => Promise<void>;

  constructor(load: () => Promise<void>) {
    super("A file was read outside settle().");
    this.load = load;
  }
}

/** Runs pure code that reads `CommitFiles`, fetching what it turns out to need and running it again. */
export async function settle<T>(work: () => T | Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (thrown) {
      if (!(thrown instanceof NotLoaded)) throw thrown;
      await thrown.load();
    }
  }
}

const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));

/** The files of one commit on GitHub. What has not been fetched is never taken to be absent. */
export class CommitFiles implements Files {
  readonly #github: GitHub;
  readonly #oid: string;
  readonly #folders = new Map<string, Map<string, Entry>>();
  readonly #blobs = new Map<string, Partial<Blob> | null | undefined>();
  readonly #texts = new Map<string, string | UnreadableFile>();
  /** `undefined` where the tree is too large to list at once. */
  readonly #trees = new Map<string, string[] | undefined>();

  constructor(github: GitHub, { oid, plans, archive, settings }: RawCommit) {
    this.#github = github;
    this.#oid = oid;
    this.#setFolder(PLANS_FOLDER, plans?.object?.entries);
    this.#setFolder(ARCHIVE_FOLDER, archive?.object?.entries);
    this.#blobs.set(SETTINGS_PATH, settings?.object);
  }

  read(path: string): string | undefined {
    if (!this.#blobs.has(path)) {
      throw new NotLoaded(async () => void this.#blobs.set(path, await this.#object<Blob>(path, BLOB)));
    }
    const { oid, byteSize = 0, text } = this.#blobs.get(path) ?? {};
    if (!oid) return undefined;
    checkSize(path, byteSize);
    // Text of another length than the blob's was cut short or transcoded.
    if (typeof text === "string" && Buffer.byteLength(text) === byteSize) return text;
    const whole = this.#texts.get(path);
    if (whole instanceof UnreadableFile) throw whole;
    if (whole === undefined) throw new NotLoaded(() => this.#loadText(path, oid));
    return whole;
  }

  kind(path: string): "file" | "folder" | undefined {
    if (path === "") return "folder";
    const entry = this.#entry(path);
    return entry && (entry.type === "blob" ? "file" : "folder");
  }

  list(folder: string): string[] {
    return [...this.#folder(folder).values()].filter(({ type }) => type === "blob").map(({ name }) => name);
  }

  *walk(folder: string): Generator<string> {
    const tree = folder === "" ? { type: "tree", oid: this.#oid } : this.#entry(folder);
    if (tree?.type !== "tree") return;
    if (!this.#trees.has(folder)) throw new NotLoaded(() => this.#loadTree(folder, tree.oid));
    const paths = this.#trees.get(folder);
    if (paths) return yield* paths;
    for (const { name, type } of this.#folder(folder).values()) {
      if (type === "tree") yield* this.walk(posix.join(folder, name));
      else yield posix.join(folder, name);
    }
  }

  #entry(path: string): Entry | undefined {
    return this.#folder(parentOf(path)).get(posix.basename(path));
  }

  #folder(folder: string): Map<string, Entry> {
    const entries = this.#folders.get(folder);
    if (entries) return entries;
    throw new NotLoaded(async () =>
      this.#setFolder(folder, (await this.#object<{ entries: Entry[] }>(folder, ENTRIES))?.entries),
    );
  }

  #setFolder(folder: string, entries: Entry[] = []): void {
    this.#folders.set(folder, new Map(entries.map((entry) => [entry.name, entry])));
    for (const { name, object } of entries)
      if (object?.oid) this.#blobs.set(posix.join(folder, name), object);
  }

  #object<T>(path: string, selection: string): Promise<Partial<T> | null> {
    const field = `object(expression: ${literal(`${this.#oid}:${path}`)}) { ${selection} }`;
    return this.#github.remember(field, () => this.#github.read(field, 0.5));
  }

  async #loadText(path: string, file_sha: string): Promise<void> {
    const { content } = await this.#github.remember(file_sha, () =>
      this.#github.call<{ content: string }>("GET", "/git/blobs/{file_sha}", { file_sha }),
    );
    try {
      this.#texts.set(path, decode(path, Buffer.from(content, "base64")));
    } catch (thrown) {
      if (!(thrown instanceof UnreadableFile)) throw thrown;
      this.#texts.set(path, thrown);
    }
  }

  async #loadTree(folder: string, tree_sha: string): Promise<void> {
    type Listing = { truncated: boolean; tree: { path: string; type: string }[] };
    const { truncated, tree } = await this.#github.remember(tree_sha, () =>
      this.#github.call<Listing>("GET", "/git/trees/{tree_sha}", { tree_sha, recursive: "1" }),
    );
    const files = tree.filter(({ type }) => type !== "tree").map(({ path }) => posix.join(folder, path));
    this.#trees.set(folder, truncated ? undefined : files);
  }
}

/** There is none if GitHub no longer has it, as after a force push. */
export const readCommit = (github: GitHub, oid: string): Promise<RawCommit | null> =>
  github.remember(`commit ${oid}`, () => github.read(`object(oid: ${literal(oid)}) { ${COMMIT} }`, 10));
