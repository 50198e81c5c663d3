import type { Step } from "../../plan/model.ts";
import { type Problem, warning } from "../../plan/problem.ts";
import type { StepView } from "../../plan/state.ts";
import { placeOf } from "../../plan/validate.ts";
import { obstacleText } from "../../render/adopted.ts";
import type { OurIssue, State } from "./state.ts";

/** The issue that a step names, unless it cannot be adopted. The step then has one of its own. */
export const adoptedBy = ({ issues, unadoptable }: State, { issue }: Step): OurIssue | undefined =>
  issue && !unadoptable.has(issue) && issues.get(issue)?.adoption ? issues.get(issue) : undefined;

/** The mistakes in these steps that only GitHub can show. */
export const adoptionProblems = ({ unadoptable }: State, steps: StepView[]): Problem[] =>
  steps.flatMap((step) => {
    const obstacle = step.issue && unadoptable.get(step.issue);
    if (!step.issue || !obstacle) return [];
    const [cause, fix] = obstacleText(step.issue, obstacle);
    return warning(placeOf(step, "issue"), `"${step.id}" names an issue that it cannot have. ${cause}`, fix);
  });
