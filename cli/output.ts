import { fstatSync, writeSync } from "node:fs";
import type { Stream } from "./terminal.ts";

/** `stepsync status | head` closes the pipe early, which is no fault. */
export const nodeStdout = (): NodeJS.WriteStream =>
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });

/**
 * Standard output or error. Node's own streams take a tenth of a command's time to load, so a file or
 * pipe is written directly. They take over for a terminal, and for whatever a direct write leaves.
 */
export function output(descriptor: number, open: () => NodeJS.WriteStream): Stream {
  let stream = fstatSync(descriptor).isCharacterDevice() ? open() : undefined;
  return {
    isTTY: stream?.isTTY ?? false,
    write(text) {
      let rest = Buffer.from(text);
      try {
        if (!stream) rest = rest.subarray(writeSync(descriptor, rest));
      } catch {}
      if (rest.length === 0) return;
      stream ??= open();
      stream.write(rest);
    },
  };
}
