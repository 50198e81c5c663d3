import { isUtf8 } from "node:buffer";
import { checkSize, type Files, type History } from "../plan/files.ts";
import { cutOff, RECENT_VERSIONS, type Version } from "../plan/history.ts";
import { BLOB, isWhole, MAX_INLINE_BYTES, type RawBlob, readBytes } from "./blobs.ts";
import { type GitHub, literal, type Nodes, nodesOf, PAGE_INFO, type Page } from "./client.ts";
import { GitHubError } from "./errors.ts";
import { Loader, NotLoaded } from "./loader.ts";

interface RawVersion {
  oid: string;
  parents: Nodes<{ oid: string }>;
  /** There is none in the commit that deleted the file. */
  file?: { oid: string; size: number } | null;
}

interface Log {
  versions: (Version & { blob: string; size: number })[];
  /** Where the next page starts, if there is one. */
  next: string | undefined;
}

/** A search goes through several versions of a plan, so one request fetches as many as fit in this. */
const BYTES_AT_ONCE = 1_000_000;
const FEWEST_AT_ONCE = 4;
/** Few branches have more. With a page of versions, so many still cost one point. */
const USUAL_COMMITS = 40;

/** The history of a commit on GitHub. Like its tree, it throws `NotLoaded` for what it has not fetched. */
export class CommitHistory implements History {
  readonly isLocal = false;
  readonly at: (commit: string) => Files;
  readonly #github: GitHub;
  readonly #head: string;
  readonly #logs = new Map<string, Log>();
  /** By blob. A text that did not come whole is `null`, and is read through its commit's tree. */
  readonly #texts = new Map<string, string | null>();
  readonly #loader = new Loader();
  #start: { commit: string | undefined } | undefined;

  constructor(github: GitHub, head: string, at: (commit: string) => Files) {
    this.#github = github;
    this.#head = head;
    this.at = at;
  }

  head(): string {
    return this.#head;
  }

  branchStart(): string | undefined {
    if (!this.#start) throw this.#notLoaded();
    return this.#start.commit;
  }

  versions(path: string, commit: string, whole: boolean): Version[] {
    const key = `${commit}:${path}`;
    const log = this.#logs.get(key);
    if (!log || (whole && log.next)) {
      this.#loader.want(key, () => this.#loadPage(path, commit, log));
      throw this.#notLoaded();
    }
    const isCut = !whole && (log.next || log.versions.length > RECENT_VERSIONS);
    return isCut ? cutOff(log.versions.slice(0, RECENT_VERSIONS)) : log.versions;
  }

  text(path: string, commit: string): string {
    const logs = [...this.#logs].flatMap(([key, log]) => (key.endsWith(`:${path}`) ? [log.versions] : []));
    const versions = logs.find((each) => each.some((version) => version.commit === commit)) ?? [];
    const index = versions.findIndex((version) => version.commit === commit);
    const { blob = "", size = 0 } = versions[index] ?? {};
    if (this.at(this.#head).ids([path])[0] === blob) return this.at(this.#head).read(path) ?? "";
    const text = index < 0 ? null : this.#texts.get(blob);
    if (text !== undefined) return text ?? this.at(commit).read(path) ?? "";
    checkSize(path, size);
    if (size > MAX_INLINE_BYTES) this.#loader.want(blob, () => this.#loadLongText(blob));
    else
      for (const each of [blob, ...this.#around(versions, index)])
        this.#loader.want(each, () => this.#loadText(each));
    throw this.#notLoaded();
  }

  /** Where the branch starts is read along with whatever is wanted first. */
  #notLoaded(): NotLoaded {
    return new NotLoaded(this.#start ? this.#loader : this.#loader.want("start", () => this.#loadStart()));
  }

  /** The versions that a search by halves may ask for next: it stays between those that are loaded already. */
  #around(versions: Log["versions"], index: number): string[] {
    const isLoaded = ({ blob }: Log["versions"][number]): boolean => this.#texts.has(blob);
    const later = versions.findIndex((version, place) => place > index && isLoaded(version));
    const earlier = versions.findLastIndex((version, place) => place < index && isLoaded(version));
    const most = Math.max(
      FEWEST_AT_ONCE,
      Math.min(RECENT_VERSIONS, BYTES_AT_ONCE / (versions[index]?.size || 1)),
    );
    const blobs: string[] = [];
    const ranges = [[Math.max(0, earlier), later < 0 ? versions.length - 1 : later]];
    for (const [low = 0, high = 0] of ranges) {
      if (blobs.length >= most || high - low < 2) continue;
      const middle = (low + high) >> 1;
      blobs.push(versions[middle]?.blob ?? "");
      ranges.push([low, middle], [middle, high]);
    }
    return blobs;
  }

  async #loadPage(path: string, commit: string, earlier: Log | undefined): Promise<void> {
    const page = `path: ${literal(path)}, first: ${RECENT_VERSIONS}, after: ${literal(earlier?.next ?? null)}`;
    const nodes = `nodes { oid parents(first: 1) { nodes { oid } } file(path: ${literal(path)}) { oid size } }`;
    const field = `object(oid: ${literal(commit)}) { ... on Commit { history(${page}) { ${nodes} ${PAGE_INFO} } } }`;
    const { history } = (await this.#github.read<{ history: Page<RawVersion> } | null>(field, 25)) ?? {};
    if (!history) throw new GitHubError("uncertain", `GitHub did not give the history of ${commit}.`);
    const versions = [...(earlier?.versions ?? [])];
    let next = (history.pageInfo.hasNextPage && history.pageInfo.endCursor) || undefined;
    for (const { oid, parents, file } of nodesOf(history)) {
      if (!file) {
        next = undefined;
        break;
      }
      versions.push({ commit: oid, parent: nodesOf(parents)[0]?.oid, blob: file.oid, size: file.size });
    }
    this.#logs.set(`${commit}:${path}`, { versions, next });
  }

  async #loadText(blob: string): Promise<void> {
    const field = `object(oid: ${literal(blob)}) { ${BLOB} }`;
    const raw = await this.#github.remember(field, () => this.#github.read<RawBlob | null>(field, 0.5));
    this.#texts.set(blob, raw && isWhole(raw) ? raw.text : null);
  }

  async #loadLongText(blob: string): Promise<void> {
    const bytes = await readBytes(this.#github, blob);
    this.#texts.set(blob, isUtf8(bytes) ? bytes.toString() : null);
  }

  /** GraphQL names no merge base. It is the latest parent of the branch's own commits that is none of them. */
  async #loadStart(): Promise<void> {
    type Branch = { compare: { commits: Page<RawVersion> } | null } | null;
    const page = async (after: string, read: number): Promise<Page<RawVersion> | undefined> => {
      const commits = `commits(first: ${read > 0 ? 100 : USUAL_COMMITS}, ${after}) { ${PAGE_INFO} nodes { oid parents(first: 2) { nodes { oid } } } }`;
      const field = `defaultBranchRef { compare(headRef: ${literal(this.#head)}) { ${commits} } }`;
      return (await this.#github.read<Branch>(field, 5))?.compare?.commits;
    };
    const ahead = await this.#github.readAll(page, ({ length }) => length >= 100);
    const own = new Set(ahead.map(({ oid }) => oid));
    const outside = ahead.flatMap(({ parents }) => nodesOf(parents)).filter(({ oid }) => !own.has(oid));
    this.#start = { commit: outside.at(-1)?.oid };
  }
}
