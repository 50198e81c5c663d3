import type { FileChange, Files } from "../../shared/plan/files.ts";
import { lineEndOf } from "../../shared/plan/spelling.ts";
import type { Line } from "../../shared/render/text.ts";

/** The files that `init` or `uninstall` wants, gathered in memory, so that one unreadable file stops all of them. */
export class Scaffold {
  readonly files: Files;
  readonly changes: FileChange[] = [];
  /** What the user has to know or do. */
  readonly notes: Line[] = [];

  constructor(files: Files) {
    this.files = files;
  }

  /** A file's text, with the changes so far. */
  read(path: string): string | undefined {
    const change = this.changes.find((each) => each.path === path);
    return change ? change.text : this.files.read(path);
  }

  /** Makes a file of ours hold `text`, with the line ends and byte-order mark that it has. */
  put(path: string, text: string): void {
    const old = this.read(path) ?? "";
    if (plain(old) === plain(text)) return;
    this.edit(
      path,
      (old.startsWith("\uFEFF") ? "\uFEFF" : "") + plain(text).replaceAll("\n", lineEndOf(old)),
    );
  }

  /** Makes the file hold exactly `text`, or deletes it. */
  edit(path: string, text: string | undefined): void {
    const earlier = this.changes.find((change) => change.path === path);
    if (earlier) earlier.text = text;
    else if (text !== this.files.read(path)) this.changes.push({ path, text });
  }

  /** Leaves `rest` in a file that we shared with the user, or deletes it if that is nothing. */
  leave(path: string, rest: string): void {
    const old = this.read(path);
    if (old !== undefined && rest !== old)
      this.edit(path, /^\s*(\{\s*\})?\s*$/.test(rest) ? undefined : rest);
  }

  /** Adds lines at the end of a file that is the user's, with its line ends. */
  append(path: string, rows: string[]): void {
    if (rows.length === 0) return;
    const old = this.read(path) ?? "";
    const lineEnd = lineEndOf(old);
    const gap = old === "" || old.endsWith("\n") ? "" : lineEnd;
    this.edit(path, old + gap + rows.join(lineEnd) + lineEnd);
  }
}

/** Without what an editor or a checkout on Windows adds. */
export const plain = (text: string): string => text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
