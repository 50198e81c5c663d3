import type { Invocation, Options } from "../../commands/command.ts";
import { findAgain, nameOfStep } from "../../commands/given.ts";
import { findCommand } from "../../commands/grammar.ts";
import { Refusal } from "../../commands/refusal.ts";
import { COMMANDS } from "../../commands/table.ts";
import { type Entry, replacing } from "../../pending/entry.ts";
import { changedMeanwhile } from "../../pending/replay.ts";
import { unticked } from "../../plan/compare.ts";
import { DEFAULT_DEPENDENCY_TYPE } from "../../plan/model.ts";
import { fullId, type StepView } from "../../plan/state.ts";
import type { Workspace } from "../../plan/workspace.ts";
import { code, line } from "../../render/text.ts";
import type { IssueEdit } from "../diff/state.ts";
import type { Observation } from "../observe/repository.ts";
import { awaitedIn } from "../pending/pending.ts";
import type { Request } from "./request.ts";

const given = (name: string, options: Options): Invocation[] => [
  { command: findCommand(COMMANDS, name, "/project"), words: [], options },
];

/**
 * The command that an edit stands for, given the plans as earlier requests have left them.
 * Throws a `Refusal` if it would overwrite text that its author has not seen.
 */
export function commandsFor(edit: NonNullable<Request["edit"]>, seen: Observation): Invocation[] {
  if (edit.kind === "attach") return given("adopt", { issue: String(edit.number) });
  if (edit.kind === "heading")
    throw new Refusal(`This title comes from the plan's title or phases. Change it in ${edit.path}.`);
  const current = (then: StepView): StepView => findAgain(seen.pending.proposed, nameOfStep(then)) ?? then;
  const step = current(edit.step);
  const command = (name: string, options: Options): Invocation[] =>
    given(name, { step: fullId(step), ...options });
  switch (edit.kind) {
    case "title":
      if (edit.isStale || step.name !== edit.step.name) throw unseenChange(seen, step, "name");
      return command("rename", { name: edit.subject });
    case "notes":
      if (edit.cut)
        throw new Refusal(`These notes are too long to be shown whole, so change them in ${step.plan.path}.`);
      if (edit.isStale || step.notes !== edit.step.notes) throw unseenChange(seen, step, "notes");
      return command("set-notes", { notes: edit.subject });
    case "assign":
    case "unassign":
      // If the step has got another owner meanwhile, the assignee stays beside them.
      return step.owner === edit.step.owner ? command("assign", { owner: edit.owner }) : [];
    case "link":
    case "unlink": {
      const blocker = current(edit.blocker);
      const kept = step.links.filter((link) => link.step !== blocker);
      const added = edit.kind === "link" ? [{ id: fullId(blocker), type: DEFAULT_DEPENDENCY_TYPE }] : [];
      return command("set-deps", {
        deps: [...kept, ...added].map(({ id, type }) => `${id}:${type}`).join("\n"),
      });
    }
  }
}

/** An issue does not show what a waiting command has set, so making the edit again would not help. */
function unseenChange(seen: Observation, step: StepView, field: "name" | "notes"): Refusal {
  const shown = findAgain(seen.pending.accepted, nameOfStep(step));
  if (!shown || shown[field] === step[field]) return changedMeanwhile(field);
  const place = awaitedIn(seen, { prefix: "/project", here: { plan: step.plan.name } });
  const command = code(`/project ${field === "name" ? "rename" : "set-notes"}`);
  return new Refusal(
    `Another change to the step's ${field} awaits merging in ${place}:`,
    { block: step[field] },
    line`Replace it with ${command}, or make this edit again after the merge.`,
  );
}

const FIELD_OF: Partial<Record<IssueEdit["kind"], "name" | "notes" | "deps">> = {
  title: "name",
  notes: "notes",
  link: "deps",
  unlink: "deps",
};

/** What an edit's command writes over, so that it is withdrawn if that changes while it awaits merging. */
export function replacedBy(edit: IssueEdit, plans: Workspace): Entry["replaces"] {
  const field = FIELD_OF[edit.kind];
  const step = "step" in edit ? findAgain(plans, nameOfStep(edit.step)) : undefined;
  return field && step && replacing(step, field);
}

export const onlyTicksBoxes = (edit: IssueEdit): boolean =>
  edit.kind === "notes" && unticked(edit.subject) === unticked(edit.step.notes);
