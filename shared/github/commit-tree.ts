import { checkSize, childOf, decode, MAX_PEEKED_BYTES, nameOf, parentOf } from "../plan/files.ts";
import { type EntryType, isSearched, type Tree, typeOfMode } from "../plan/tree.ts";
import { BLOB, isWhole, type RawBlob, readBytes } from "./blobs.ts";
import { type GitHub, literal } from "./client.ts";
import { GitHubError } from "./errors.ts";
import { Loader, NotLoaded } from "./loader.ts";
import { type Entry, listFolders } from "./tree-listing.ts";

/** A folder as GraphQL gives it. Anything else at its path has no `entries`. */
export interface RawFolder {
  oid?: string;
  entries?: (Entry & { object?: RawBlob | null })[];
}

export const ENTRIES = "... on Tree { oid entries { name mode oid } }";

/** Up to this many folders are each listed to the bottom by one call. More go level by level, in shared queries. */
const MAX_DEEP_LISTINGS = 4;
/** How many levels of a path are asked for before it is known that they exist. */
const LOOK_AHEAD = 16;

/** The folders that a run has read, by oid, since commits have most of theirs in common. */
const listings = new WeakMap<GitHub, Map<string, RawFolder>>();

/** One commit's tree on GitHub. Asked about what it has not fetched, it notes that and throws `NotLoaded`. */
export class CommitTree implements Tree {
  readonly #github: GitHub;
  readonly #commit: string;
  #rootOid = "";
  readonly #folders = new Map<string, Map<string, Entry>>();
  readonly #listings: Map<string, RawFolder>;
  readonly #blobs = new Map<string, RawBlob>();
  readonly #bytes = new Map<string, Buffer>();
  readonly #texts = new Map<string, string>();
  /** Folders for which one deep listing has been tried, and those that are known to the bottom. */
  readonly #tried = new Set<string>();
  readonly #whole = new Set<string>();
  /** The folders that are wanted to the bottom. */
  readonly #tops = new Set<string>();
  readonly #loader = new Loader();

  constructor(github: GitHub, commit: string) {
    this.#github = github;
    this.#commit = commit;
    this.#listings = listings.get(github) ?? new Map();
    listings.set(github, this.#listings);
  }

  names(folder: string): Iterable<string> {
    return this.#entries(folder).keys();
  }

  typeOf(path: string): EntryType | undefined {
    const entry = this.#entry(path);
    return entry && typeOfMode(entry.mode);
  }

  /** Each text is worked out once, since a plan's is asked for again with each of its steps. */
  text(path: string): string {
    const text = this.#texts.get(path) ?? this.#wholeText(path);
    this.#texts.set(path, text);
    return text;
  }

  #wholeText(path: string): string {
    const blob = this.#blobs.get(path);
    if (blob?.byteSize === undefined) throw new NotLoaded(this.#wantBlob(path));
    checkSize(path, blob.byteSize);
    if (isWhole(blob)) return blob.text;
    const bytes = this.#bytes.get(path);
    if (!bytes) throw new NotLoaded(this.#loader.want(`bytes ${path}`, () => this.#loadBytes(path)));
    return decode(path, bytes);
  }

  mayBeShortText(path: string): boolean {
    const { byteSize, text } = this.#blobs.get(path) ?? {};
    return byteSize === undefined || (text !== null && byteSize <= MAX_PEEKED_BYTES);
  }

  ids(paths: string[]): (string | undefined)[] {
    return paths.map((path) => this.#entry(path)?.oid);
  }

  /** Wants what is at a path, be it a file or a folder. */
  expect(path: string): void {
    try {
      this.approach(path, true);
    } catch (thrown) {
      this.#wantFolder(path);
      throw thrown;
    }
    const type = this.#folders.has(parentOf(path)) && this.typeOf(path);
    if (type === "file" && !this.#blobs.has(path)) throw new NotLoaded(this.#wantBlob(path));
  }

  /** Wants the folders above a path at once, where following it would take a request for each. Returns the path. */
  approach(path: string, withText: boolean): string {
    let folder = "";
    let unknown = 0;
    for (const name of path.split("/")) {
      const child = childOf(folder, name);
      if (this.#folders.has(folder) && unknown === 0) {
        if (this.typeOf(child) !== "folder") return path;
      } else if (unknown++ < LOOK_AHEAD) this.#wantFolder(folder);
      else break;
      folder = child;
    }
    if (unknown === 0) return path;
    if (withText) this.#wantBlob(path);
    throw new NotLoaded(this.#loader);
  }

  /** Wants all that a walk of the folder will meet. */
  approachBelow(folder: string): void {
    if (!this.#whole.has(folder) && this.#unknownBelow(folder).length > 0) {
      this.#tops.add(folder);
      throw new NotLoaded(this.#loader.want("below", () => this.#loadBelow()));
    }
    this.#whole.add(folder);
  }

  setFolder(folder: string, raw: RawFolder | null | undefined): void {
    if (!raw?.entries) return;
    if (folder === "" && raw.oid) this.#rootOid = raw.oid;
    this.#folders.set(folder, new Map(raw.entries.map((entry) => [entry.name, entry])));
    const oid = folder === "" ? this.#rootOid : this.#folders.get(parentOf(folder))?.get(nameOf(folder))?.oid;
    if (oid) this.#listings.set(oid, raw);
    for (const { name, object, oid } of raw.entries) {
      const child = childOf(folder, name);
      this.setBlob(child, object);
      if (!this.#folders.has(child)) this.setFolder(child, this.#listings.get(oid));
    }
  }

  setBlob(path: string, raw: RawBlob | null | undefined): void {
    if (raw?.byteSize !== undefined) this.#blobs.set(path, raw);
  }

  #wantFolder(folder: string): Loader {
    return this.#loader.want(`folder ${folder}`, () => this.#loadFolder(folder, 0.25));
  }

  #wantBlob(path: string): Loader {
    return this.#loader.want(`blob ${path}`, async () =>
      this.setBlob(path, await this.#object(path, BLOB, 0.5)),
    );
  }

  #entries(folder: string): Map<string, Entry> {
    const entries = this.#folders.get(folder);
    if (!entries) throw new NotLoaded(this.#wantFolder(folder));
    return entries;
  }

  #entry(path: string): Entry | undefined {
    return this.#entries(parentOf(path)).get(nameOf(path));
  }

  #unknownBelow(folder: string): string[] {
    const entries = this.#folders.get(folder);
    if (!entries) return [folder];
    return [...entries.values()].flatMap(({ name, mode }) =>
      typeOfMode(mode) === "folder" && isSearched(name) ? this.#unknownBelow(childOf(folder, name)) : [],
    );
  }

  /** There is none where the path was only a guess. What a listing has named must be there. */
  async #object<T>(path: string, selection: string, weight: number): Promise<T | null> {
    const listed = this.#folders.get(parentOf(path))?.get(nameOf(path));
    const field = `object(expression: ${literal(`${this.#commit}:${path}`)}) { ${selection} }`;
    const object = await this.#github.read<T | null>(field, weight);
    if (object || (!listed && path !== "")) return object;
    throw new GitHubError("uncertain", `GitHub did not give ${path} of the commit ${this.#commit}.`);
  }

  async #loadFolder(folder: string, weight: number): Promise<void> {
    if (!this.#folders.has(folder)) this.setFolder(folder, await this.#object(folder, ENTRIES, weight));
  }

  async #loadBytes(path: string): Promise<void> {
    this.#bytes.set(path, await readBytes(this.#github, this.#entry(path)?.oid ?? ""));
  }

  async #loadBelow(): Promise<void> {
    // A walk of `src` and one of `src/app` need only the first.
    const given = new Set(this.#tops);
    this.#tops.clear();
    const covered = (path: string): boolean =>
      path !== "" && isSearched(nameOf(path)) && (given.has(parentOf(path)) || covered(parentOf(path)));
    for (let open = [...given].filter((top) => !covered(top)); open.length > 0; ) {
      const deep = open.length <= MAX_DEEP_LISTINGS;
      await Promise.all(
        open.map((folder) =>
          deep && !this.#tried.has(folder) ? this.#loadDeep(folder) : this.#loadFolder(folder, 1),
        ),
      );
      open = open.flatMap((folder) => this.#unknownBelow(folder));
    }
  }

  async #loadDeep(top: string): Promise<void> {
    const oid = top === "" ? this.#rootOid : (this.#entry(top)?.oid ?? "");
    for (const [path, entries] of await listFolders(this.#github, oid))
      this.setFolder(path === "" ? top : childOf(top, path), { entries });
    this.#tried.add(top);
  }
}
