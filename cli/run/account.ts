import { relative } from "node:path";
import type { Report } from "../../shared/commands/command.ts";
import { describeLeftOut } from "../../shared/loop/left-out.ts";
import { oneLine } from "../../shared/loop/record.ts";
import { isClosed } from "../../shared/plan/state.ts";
import { planData, progressText, stepData, stepRow } from "../../shared/render/steps.ts";
import { code, count, firstLines, line, series } from "../../shared/render/text.ts";
import { logFolder } from "./agents/agent.ts";
import type { Loop } from "./loop.ts";
import type { Stop } from "./scheduler.ts";

const WHY: Record<Stop, string> = {
  complete: "🎉 The plan is complete.",
  "step-done": "The step is done.",
  "nothing-ready": "Stopped: no step is ready.",
  "max-runs": "Stopped: the limit on runs (--max-runs) is reached. Run it again to go on.",
  "no-agent":
    "Stopped: the agent's command could not be started. Check that it is installed and on the PATH.",
  "agent-unavailable":
    "Stopped: the agent is unavailable, and --max-wait allows no more waiting. Run it again to go on.",
  "max-cost": "Stopped: the limit on cost (--max-cost) is reached. Run it again to go on.",
  "setup-failed": "Stopped: the plan's setup command failed. Mend it, and run this again.",
  interrupted: "Interrupted. Run it again to go on.",
};

const MOST_ROWS = 10;

/** What happened, what is left and why. */
export async function account(loop: Loop, stop: Stop): Promise<Report> {
  const { branch, plan: name, runs, tip, plans, uncommitted } = loop.journal;
  const { availability, spending } = loop;
  const draft = await loop.draft();
  const plan = draft.workspace.planFiles.some((file) => file.name === name) ? draft.plan() : undefined;
  const logs = relative(loop.setup.terminal.cwd, logFolder(loop.setup.folder));
  const finished = [...loop.finished].filter((id) => plan?.byId.get(id)?.status === "done");
  const open = (plan?.steps ?? []).filter((step) => !isClosed(step));
  const notices = [
    ...loop.notices,
    ...(stop === "agent-unavailable" && availability.cause
      ? [`The agent said: ${oneLine(availability.cause)}`]
      : []),
    ...(stop === "max-cost" && spending.unpriced > 0
      ? ["A run reported no cost, so the limit can no longer be checked."]
      : []),
    ...describeLeftOut(uncommitted.map(([path]) => ({ path, reason: "uncommitted" }))).map(
      (text) => `Not committed: ${text}`,
    ),
    ...(plans === tip
      ? []
      : ["The hooks refused the latest changes to the plan, which are left uncommitted."]),
    ...runs.map(({ step }) => `${step}: Its run is judged when the loop goes on.`),
  ];
  const stuckFirst = open.toSorted((a, b) => Number(b.state === "held") - Number(a.state === "held"));
  return {
    lines: () => [
      [],
      [WHY[stop]],
      [
        `${plan ? `${plan.name}: ${progressText(plan)}` : "No plan yet"}, after ${count(loop.started, "run")} on ${branch}.`,
      ],
      ...(spending.text ? [[`Used, as the agent reports it: ${spending.text}.`]] : []),
      ...(finished.length > 0 ? [line`Finished: ${series(finished)}.`] : []),
      ...firstLines(
        stuckFirst.map((step) => stepRow(draft.files, step)),
        MOST_ROWS,
      ),
      ...(stuckFirst[0]?.state === "held"
        ? [line`To give a held step another try, use ${code("stepsync release STEP")} and commit.`]
        : []),
      ...notices.map((notice) => [`⚠️ ${notice}`]),
      ...(loop.started > 0 ? [[`Prompts and output: ${logs}`]] : []),
    ],
    data: () => ({
      stop,
      unexplained: stop === "agent-unavailable" && !availability.isExplained,
      branch,
      runs: loop.started,
      costUsd: spending.costUsd ?? null,
      tokens: spending.tokens ?? null,
      plan: plan ? planData(plan) : null,
      finished,
      unfinished: open.map((step) => ({ ...stepData(draft.files, step), hold: step.hold })),
      notices,
      logs,
    }),
    ...(stop !== "complete" && stop !== "step-done" && { exitCode: 1 }),
  };
}
