import type { Report } from "../../shared/commands/command.ts";
import { UsageError } from "../../shared/commands/refusal.ts";
import type { Terminal } from "../terminal.ts";
import { claim } from "./claim.ts";
import { finish } from "./finish.ts";

interface DispatchArgs {
  job: string;
  step: string;
  work: string | undefined;
}

/** What the agents' workflow does before its agent runs, and after. */
export function dispatch({ job, step, work }: DispatchArgs, terminal: Terminal): Promise<Report> {
  if (job === "claim") return claim(step, terminal);
  if (job === "finish" && work) return finish(step, work, terminal);
  throw new UsageError("Write dispatch claim STEP, or dispatch finish STEP --work FOLDER.");
}
