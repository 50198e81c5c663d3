import { ancestorsOf } from "../plan/nesting.ts";
import { holdsUp } from "../plan/order.ts";
import type { StepView } from "../plan/state.ts";
import type { Workspace } from "../plan/workspace.ts";
import { stepList } from "../render/command-words.ts";
import { type Line, line, series } from "../render/text.ts";
import type { Draft } from "./draft.ts";
import type { StepName } from "./given.ts";

function doneAbove({ plans }: Workspace, { plan, id }: StepName): StepView[] {
  const step = plans.find(({ name }) => name === plan)?.byId.get(id);
  return step && holdsUp(step) ? ancestorsOf(step).filter(({ status }) => status === "done") : [];
}

/** Says that a step has become unfinished work under done steps. To reopen those unasked would erase their evidence. */
export function doneParentLines(before: Workspace, draft: Draft, step: StepName): Line[] {
  const parents = doneAbove(draft.workspace, step);
  const [nearest] = parents;
  if (!nearest || doneAbove(before, step)[0]?.id === nearest.id) return [];
  const reopen = draft.hint(`reopen ${stepList(parents)}`, nearest.plan);
  const [stay, them] = parents.length > 1 ? ["stay", "them"] : ["stays", "it"];
  return [line`It is part of ${series(parents)}, which ${stay} done. To reopen ${them}, use ${reopen}.`];
}
