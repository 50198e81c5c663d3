import type { Options, Report } from "../shared/commands/command.ts";
import { Refusal } from "../shared/commands/refusal.ts";
import type { StepView } from "../shared/plan/state.ts";
import { givenFile } from "./given-file.ts";
import { openDraft } from "./local.ts";
import type { Terminal } from "./terminal.ts";
import { findRoot } from "./work-tree.ts";

function publishedStatus({ state, waitsOn }: StepView): string {
  if (state === "done") return "completed";
  return state === "in_progress" && waitsOn.length === 0 ? "in_progress" : "pending";
}

/** The plan as the arguments of Codex's `update_plan` tool, which accepts no other field. */
export async function emitUpdatePlan(options: Options, terminal: Terminal): Promise<Report> {
  const draft = await openDraft(findRoot(terminal.cwd), terminal, givenFile(options, terminal.cwd));
  draft.planOption = typeof options.plan === "string" ? options.plan : undefined;
  const payload = {
    plan: draft.plan().steps.map((step) => ({ step: step.name, status: publishedStatus(step) })),
  };
  return { lines: () => [[`update_plan: ${JSON.stringify(payload)}`]], data: () => payload };
}

/** Adds the line for the plan that a command was about. Its change is saved by now, so this refuses nothing. */
export async function withUpdatePlan(report: Report, options: Options, terminal: Terminal): Promise<Report> {
  const data: { plan?: unknown } = report.data();
  const plan = [data.plan, options.plan].find((name) => typeof name === "string");
  try {
    const update = await emitUpdatePlan({ ...options, plan }, terminal);
    return {
      ...report,
      lines: () => [...report.lines(), ...update.lines()],
      data: () => ({ ...data, updatePlan: update.data() }),
    };
  } catch (thrown) {
    if (thrown instanceof Refusal) return report;
    throw thrown;
  }
}
