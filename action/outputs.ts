import { setOutput } from "@actions/core";
import { rankReady } from "../shared/plan/next.ts";
import type { StepView } from "../shared/plan/state.ts";
import { renderBrief } from "../shared/render/brief.ts";
import type { Site } from "../shared/render/page.ts";

/** A job matrix can have no more. */
const MAX_JOBS = 256;

/** Without a `site` the lists are empty, so that a job which reads them is skipped and does not fail. */
export function setOutputs(
  site: Site | undefined,
  only: string | undefined,
  wasBlocked: (step: StepView) => boolean,
): void {
  if (!site) {
    setOutput("ready", []);
    setOutput("unblocked", []);
    return;
  }
  const { workspace, issueOf } = site;
  const chosen = ({ name }: { name: string }): boolean => only === undefined || name === only;
  const plans = workspace.plans.filter(chosen);
  const ready = plans.flatMap((plan) => rankReady(plan).map(({ step }) => step));
  const matrix = (steps: StepView[]): object[] =>
    steps.slice(0, MAX_JOBS).map((step) => ({
      plan: step.plan.name,
      id: step.id,
      number: step.number,
      name: step.name,
      issue: issueOf(step) ?? null,
    }));

  setOutput(
    "done",
    plans.reduce((sum, { done }) => sum + done, 0),
  );
  setOutput(
    "total",
    plans.reduce((sum, { total }) => sum + total, 0),
  );
  setOutput(
    "complete",
    plans.length > 0 && plans.every(({ complete }) => complete) && !workspace.invalid.some(chosen),
  );
  setOutput("ready", matrix(ready));
  setOutput("unblocked", matrix(ready.filter(wasBlocked)));
  setOutput("brief", plans.map((plan) => renderBrief(workspace, plan, { prefix: "stepsync" })).join("\n\n"));
}
