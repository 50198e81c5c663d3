import type { FileChange, Files } from "../../shared/plan/files.ts";
import type { Line } from "../../shared/render/text.ts";

/** The files that `init` wants, gathered in memory, so that one unreadable file stops all of them. */
export class Scaffold {
  readonly files: Files;
  readonly changes: FileChange[] = [];
  /** What the user has to know or do. */
  readonly notes: Line[] = [];

  constructor(files: Files) {
    this.files = files;
  }

  /** Makes the file hold `text`. A checkout with CRLF line ends holds it already. */
  put(path: string, text: string): void {
    const old = this.files.read(path);
    if (old === undefined || withLf(old) !== withLf(text)) this.changes.push({ path, text });
  }

  /** Adds lines at the end of a file that is the user's, with its line ends. */
  append(path: string, rows: string[]): void {
    if (rows.length === 0) return;
    const old = this.files.read(path) ?? "";
    const lineEnd = lineEndOf(old);
    const gap = old === "" || old.endsWith("\n") ? "" : lineEnd;
    this.put(path, old + gap + rows.join(lineEnd) + lineEnd);
  }
}

export const withLf = (text: string): string => text.replaceAll("\r\n", "\n");

export const lineEndOf = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n");
