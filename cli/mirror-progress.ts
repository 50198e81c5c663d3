import type { GitHub } from "../shared/github/client.ts";
import { explained } from "../shared/github/errors.ts";
import { type Reconciled, type ReconcileOptions, reconcileFully } from "../shared/mirror/passes.ts";
import { PATIENCE_MS } from "../shared/mirror/write/limits.ts";
import type { Terminal } from "./terminal.ts";

const BAR_WIDTH = 24;

export const mirrorWithProgress = (
  github: GitHub,
  terminal: Terminal,
  options: Pick<ReconcileOptions, "dryRun" | "workIn" | "whole">,
): Promise<Reconciled> =>
  withProgressBar(github, terminal, (onProgress) =>
    reconcileFully(github, { ...options, patienceMs: PATIENCE_MS, onProgress }),
  );

/** A terminal gets a bar, redrawn in place. A log gets a line only where a wait needs explaining. */
export async function withProgressBar<T>(
  github: GitHub,
  { stderr }: Terminal,
  work: (onProgress: NonNullable<ReconcileOptions["onProgress"]>) => Promise<T>,
): Promise<T> {
  const redraw = (text: string): unknown => stderr.write(`\r\u001B[K${text}`);
  try {
    return await work(({ written, left, waitMs }) => {
      const waiting = waitMs >= 1000 ? `, waiting ${Math.ceil(waitMs / 1000)} s for GitHub's limit` : "";
      const text = `${written} written, about ${left} left${waiting}`;
      if (stderr.isTTY) redraw(`${bar(written / (written + left))} ${text}`);
      else if (waiting) stderr.write(`${text}\n`);
    });
  } catch (thrown) {
    throw explained(thrown, github);
  } finally {
    if (stderr.isTTY) redraw("");
  }
}

function bar(share: number): string {
  const filled = Math.round(share * BAR_WIDTH);
  return "█".repeat(filled) + "░".repeat(BAR_WIDTH - filled);
}
