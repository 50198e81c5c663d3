import { benchParallel } from "./parallel.ts";
import { number, printTable } from "./report.ts";

export function loop({ cli }) {
  const { steps, agentSeconds, serialSeconds, parallelSeconds } = benchParallel({ cli });
  printTable(
    `\`run\` on ${steps} independent steps of ${agentSeconds} s each, in seconds`,
    ["One at a time", "`--parallel 4`"],
    [[number(serialSeconds, 1), number(parallelSeconds, 1)]],
  );
}
