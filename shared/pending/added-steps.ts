import { adopt } from "../commands/adopt.ts";
import type { GivenCommand, StepName } from "../commands/given.ts";
import { Refusal } from "../commands/refusal.ts";
import { add } from "../commands/step-edits.ts";
import { code, line } from "../render/text.ts";

// A step that awaits merging has no claim to its id. If the default branch gives that to another step,
// it gets a new one, and the commands about it must not go by the old.

/** By the full id that it had: each added step as this replay has made it, or nothing if that was refused. */
export type AddedSteps = Map<string, StepName | undefined>;

const keyOf = ({ plan, id }: StepName): string => `${plan}/${id}`;

/** The key in `AddedSteps` of the step that a command adds, if it adds one. */
export const addedBy = ({ name, options, subject }: GivenCommand): string | undefined =>
  subject && (name === add.name || (name === adopt.name && options.step === undefined))
    ? keyOf(subject)
    : undefined;

/** Whether an earlier command's step has got the id that this command's had, and so is not to be taken for it. */
export function isDisplaced(added: AddedSteps, command: GivenCommand): boolean {
  const key = addedBy(command);
  return key !== undefined && [...added.values()].some((step) => step && keyOf(step) === key);
}

/** The command, with the ids that its steps have got. Throws a `Refusal` if one of them was not added. */
export function followingSteps(added: AddedSteps, command: GivenCommand): GivenCommand {
  const follow = (step: StepName): StepName => {
    if (!added.has(keyOf(step))) return step;
    const id = added.get(keyOf(step))?.id;
    if (id === undefined) throw new Refusal(line`The step ${code(step.id)} (${step.name}) was not added.`);
    return { ...step, id };
  };
  const { steps, subject } = command;
  return {
    ...command,
    steps: steps.map(([word, step]) => [word, follow(step)]),
    subject: subject && !addedBy(command) ? follow(subject) : subject,
  };
}
