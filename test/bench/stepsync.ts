import { PLAN, planText } from "./plans.ts";
import { NODE } from "./timing.ts";

/** stepsync as a contender: as it usually runs, and without Node's cache of compiled code. */
export function ourInstallations({ cli }) {
  const tool = (name, program) => ({
    name,
    program,
    files: (steps) => ({ [PLAN]: planText(steps) }),
    ready: ["ready"],
    complete: (id) => ["complete", id],
  });
  return {
    usual: tool("stepsync", [NODE, cli]),
    cold: tool("stepsync, no compile cache", ["env", "NODE_DISABLE_COMPILE_CACHE=1", NODE, cli]),
  };
}
