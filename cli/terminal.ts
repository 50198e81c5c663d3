import { styleText } from "node:util";
import { type Line, plainText, type Span, spanText } from "../shared/render/text.ts";

export interface Stream {
  isTTY?: boolean;
  write(text: string): unknown;
}

/** All that the CLI takes from its process, so that it can also be run inside another. */
export interface Terminal {
  cwd: string;
  env: NodeJS.ProcessEnv;
  stdout: Stream;
  stderr: Stream;
}

/** Plan text must not move the cursor or recolour the screen. */
const withoutControls = (text: string): string => text.replace(/\r\n/g, "\n").replace(/[^\P{Cc}\n\t]/gu, "�");

export function print({ env }: Terminal, stream: Stream, lines: Line[]): void {
  if (lines.length === 0) return;
  if (!stream.isTTY || env.NO_COLOR || env.TERM === "dumb") {
    stream.write(`${withoutControls(plainText(lines))}\n`);
    return;
  }
  const paint = (span: Span): string => {
    if (typeof span === "string") return withoutControls(span);
    if ("code" in span) return styleText("cyan", withoutControls(span.code), { validateStream: false });
    return styleText("bold", withoutControls(spanText(span)), { validateStream: false });
  };
  stream.write(`${plainText(lines, paint)}\n`);
}
