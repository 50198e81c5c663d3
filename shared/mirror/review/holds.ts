import { findAgain, nameOfStep } from "../../commands/given.ts";
import type { PlanChange } from "../../plan/compare.ts";
import { levelOf } from "../../plan/evidence/level.ts";
import { error, type Problem, warning } from "../../plan/problem.ts";
import { isClosed } from "../../plan/state.ts";
import { placeOf } from "../../plan/validate.ts";
import type { Workspace } from "../../plan/workspace.ts";

/** The steps that a proposal marks done although they are held in `accepted`, which its branch may not have seen. */
export const overtakenHolds = (changes: PlanChange[], accepted: Workspace): Problem[] =>
  changes.flatMap(({ before, finished }) =>
    finished.flatMap((step) => {
      const now = findAgain(accepted, nameOfStep(step));
      // In another tool's file a hold only says that the tool would not offer the step.
      if (!now?.hold || isClosed(now) || now.plan.file.takes) return [];
      const liftsIt = now.hold === before?.byId.get(step.id)?.hold && !step.stored.hold;
      if (liftsIt) return [];
      return (levelOf(step) === "forced" ? warning : error)(
        placeOf(step, "status"),
        `"${step.id}" is marked done, but it is held: ${JSON.stringify(now.hold)}.`,
        "Settle that, release the step on its issue, and re-run this check.",
      );
    }),
  );
