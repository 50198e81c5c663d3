import { unreadable } from "./problem.ts";

/**
 * A repository's files at one moment: a work tree, a git revision or a commit on GitHub.
 * Paths are relative to its root (which is `""`), use `/`, and are case-sensitive.
 */
export interface Files {
  /** Throws `UnreadableFile` if the file is too large or is not UTF-8. */
  read(path: string): string | undefined;
  /** A folder counts only if there is a file somewhere below it. */
  kind(path: string): "file" | "folder" | undefined;
  /** The names of the files directly in a folder. */
  list(folder: string): string[];
  /** The paths of all the files below a folder. */
  walk(folder: string): Iterable<string>;
}

/** A file's new text, or its removal. */
export interface FileChange {
  path: string;
  text: string | undefined;
}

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
