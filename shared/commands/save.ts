import { type Edit, setFields } from "../plan/edit.ts";
import type { Checkpoint } from "../plan/model.ts";
import { ownedByAnother } from "../plan/next.ts";
import { rowsNotByLoop } from "../plan/step-parts.ts";
import { stepWord } from "../render/command-words.ts";
import { CHECKPOINT_PARTS } from "../render/steps.ts";
import { code, type Line, line, shorten } from "../render/text.ts";
import { starterOf } from "./caller.ts";
import { checkpointSections } from "./checkpoint-sections.ts";
import { choosePlan } from "./choose-plan.ts";
import { defineCommand, forceFlag, onceDone, STEP } from "./command.ts";
import { quoteErased } from "./erased.ts";
import { addLines } from "./lists.ts";
import { startStep } from "./progress.ts";
import { Refusal, UsageError } from "./refusal.ts";
import { stepReport } from "./step-report.ts";

export const save = defineCommand({
  name: "save",
  aliases: ["checkpoint", "保存"],
  summary: "Record where a step stands, and start it if it is ready",
  writes: true,
  isOvertaken: onceDone,
  savesCheckpoint: true,
  readBelow: checkpointSections,
  params: {
    step: STEP,
    done: { kind: "option", value: "TEXT", help: "What is finished" },
    remaining: { kind: "option", value: "TEXT", help: "What is left" },
    notes: { kind: "option", value: "TEXT", help: "Decisions and pitfalls" },
    summary: {
      kind: "option",
      value: "TEXT",
      help: "The entry for the plan's sessions (default: what is finished)",
    },
    merge: { kind: "flag", help: "Add to the checkpoint instead of replacing the parts given" },
    force: forceFlag("Save it although it is another's"),
  },
  run(args, draft) {
    const starts = args.step.state === "ready";
    if (starts) startStep(draft, args.step, starterOf(draft, args.step), args.force);
    const step =
      choosePlan(draft.workspace, args.step.plan.name, undefined).byId.get(args.step.id) ?? args.step;
    if (step.status !== "in_progress") {
      const first = draft.hint(`${step.status === "done" ? "reopen" : "start"} ${stepWord(step)}`, step.plan);
      throw new Refusal(line`Cannot save ${step}: it is not in progress. First use ${first}.`);
    }
    const { owner } = draft.context;
    if (owner && ownedByAnother(step, owner) && !args.force)
      throw new Refusal(line`Cannot save ${step}: it belongs to ${step.owner}.`);
    const given = CHECKPOINT_PARTS.flatMap(([part]) =>
      args[part] === undefined ? [] : [[part, args[part].trim()] as const],
    );
    if (given.length === 0)
      throw new UsageError(
        line`There is nothing to save. Give ${code("--done")}, ${code("--remaining")} or ${code("--notes")}${draft.context.prefix === "/project" ? line`, or lines below it that start with ${code("Done:")}, ${code("Remaining:")} or ${code("Notes:")}` : ""}.`,
      );

    const session = {
      date: draft.context.today,
      summary: args.summary?.trim() || `${step.name}: ${gist(given[0]?.[1] ?? "")}`,
    };
    const checkpoint = partsToWrite(step.checkpoint, given, args.merge);
    const edits: Edit[] = [setFields(step, { checkpoint }), { kind: "session", session }];
    const saved = draft.editStep(step, edits);
    return stepReport(
      draft,
      saved,
      [
        line`Saved a checkpoint for ${saved}${starts ? ", and started it" : ""}.`,
        ...lostNotes(step.checkpoint, saved.checkpoint),
      ],
      {
        checkpoint: saved.checkpoint ?? null,
      },
    );
  },
});

/** Progress is meant to be replaced, but a decision that goes would never reach the later steps. */
function lostNotes(before: Checkpoint | undefined, after: Checkpoint | undefined): Line[] {
  const lost = quoteErased(`checkpoint's "notes"`, rowsNotByLoop(before), after);
  return lost.length > 0 ? [...lost, line`If that still holds, save it again with ${code("--merge")}.`] : [];
}

const gist = (text: string): string => shorten(text.replace(/^[-*] +/gm, "").replace(/\n+/g, "; "), 200);

function partsToWrite(
  old: Checkpoint | undefined,
  given: (readonly [keyof Checkpoint, string])[],
  merge: boolean,
): Partial<Checkpoint> {
  // A checkpoint typed as bare text is read as notes, and has to be written out as such.
  const parts: Partial<Checkpoint> = old?.notes && !old.done && !old.remaining ? { notes: old.notes } : {};
  for (const [part, text] of given) parts[part] = merge ? addLines(old?.[part], text) : text;
  return parts;
}
