import { setFields } from "../plan/edit.ts";
import { isMet, sameRef } from "../plan/outside.ts";
import { code, line, series } from "../render/text.ts";
import { defineCommand, STEP } from "./command.ts";
import { UsageError } from "./refusal.ts";
import { stepReport } from "./step-report.ts";

/** The mirror gives it when it sees the completion. People need it only for what the mirror cannot see. */
export const met = defineCommand({
  name: "met",
  summary: "Record that an issue or pull request which a step waits on is complete",
  spellingOf: "set",
  writes: true,
  isOvertaken: (step) => !step,
  params: { step: STEP, dep: { kind: "word", required: true, help: "As in its deps: #88 or OWNER/NAME#77" } },
  run({ step, dep }, draft) {
    const outside = step.links.filter((link) => link.outside).map(({ id }) => id);
    const id = outside.find((each) => sameRef(each, dep) || each === `#${dep}`);
    if (!id) {
      const fix = outside.length > 0 ? line`It has ${series(outside.map(code))}.` : "It has none.";
      throw new UsageError(line`${code(dep)} is not an outside dependency of ${step}. ${fix}`);
    }
    if (isMet(step, id)) return stepReport(draft, step, [line`Nothing to do: ${code(id)} is met already.`]);
    const after = draft.editStep(step, [setFields(step, { met: [...step.met, id] })]);
    const ready = step.state === "blocked" && after.state === "ready" ? [["It is now ready."]] : [];
    return stepReport(draft, after, [line`Recorded that ${code(id)} is complete, for ${after}.`, ...ready]);
  },
});
