import type { HistoryOf } from "./history.ts";
import { UnreadableFile, unreadable } from "./problem.ts";

/**
 * A repository's files at one moment: a work tree, a git revision or a commit on GitHub.
 * Paths are relative to its root (which is `""`), use `/`, and are case-sensitive.
 */
export interface Files {
  /** Throws `UnreadableFile` if the file is too large, is not UTF-8, or is behind a broken link. */
  read(path: string): string | undefined;
  /** The names of the files directly in a folder. Broken links are listed, so that reading reports them. */
  list(folder: string): string[];
  /** What a fresh clone would find at the path. */
  kind(path: string): "file" | "folder" | undefined;
  /** The files that a fresh clone would find below a folder, outside linked folders and `node_modules`. */
  walk(folder: string, matches?: PathTest): Iterable<string>;
  /** Why `kind`, or `walk` with `matches`, finds nothing where a person might see something. */
  whyAbsent(path: string, matches?: PathTest): string | undefined;
  /** The path with its links followed, whether or not it exists. Throws `UnreadableFile` at a broken link. */
  realPath(path: string): string;
  /** A file's text, unless it is binary or too large to compare line by line. */
  peek(path: string): string | undefined;
  /** The id that git gives, or would give, each file's content. There is none for what is no file. */
  ids(paths: string[]): (string | undefined)[];
  /** Says that these paths are about to be read, so that a host which must fetch them does so at once. */
  expect?(paths: string[]): void;
  /** The commits that led here. There are none outside git. */
  history?: History | undefined;
}

export function readIfText(files: Files, path: string): string | undefined {
  try {
    return files.read(path);
  } catch (thrown) {
    if (thrown instanceof UnreadableFile) return undefined;
    throw thrown;
  }
}

export type History = HistoryOf<Files>;

export type PathTest = (path: string) => boolean;

export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));

/** Outermost first. */
export const foldersAbove = (path: string): string[] =>
  [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));

export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

export const childOf = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);

/** A file's new text, or its removal. */
export interface FileChange {
  path: string;
  text: string | undefined;
}

/** New text goes to the file that a link leads to. A removal takes the link itself. */
export const throughLinks = (files: Files, changes: FileChange[]): FileChange[] =>
  changes.map(({ path, text }) => ({
    path: text === undefined ? childOf(files.realPath(parentOf(path)), nameOf(path)) : files.realPath(path),
    text,
  }));

/** GitHub gives no more of a file than this without a request of its own. */
export const MAX_PEEKED_BYTES = 500_000;

const MAX_FILE_BYTES = 10 * 1024 * 1024;

export function checkSize(file: string, bytes: number): void {
  if (bytes <= MAX_FILE_BYTES) return;
  const cause = "The file is larger than the limit of 10 MB.";
  throw unreadable(file, 1, cause, "Split it into several plans.");
}

/** Keeps a byte-order mark, so that an edit writes it back. */
export function decode(file: string, bytes: Uint8Array): string {
  checkSize(file, bytes.length);
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw unreadable(file, 1, "The file is not UTF-8 text.", "Save it as UTF-8.");
  }
}
