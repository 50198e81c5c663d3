import { findAgain, nameOfStep } from "../../commands/given.ts";
import { fingerprint } from "../../plan/names.ts";
import type { StepView } from "../../plan/state.ts";
import { issueTitle } from "../../render/step-issue.ts";
import type { Mirror } from "./mirror.ts";
import type { OurIssue } from "./state.ts";
import { notesOf, notesPrint } from "./typed-text.ts";

/** A step as it will be once the commands that wait for a protected branch are merged. */
export const proposedStep = ({ workspace, proposed }: Mirror, step: StepView): StepView =>
  (proposed !== workspace && findAgain(proposed, nameOfStep(step))) || step;

/** The name and notes that an issue should show. An edit that was made on it stays while it awaits merging. */
export function shownText(
  mirror: Mirror,
  step: StepView,
  issue: OurIssue | undefined,
): Pick<StepView, "name" | "notes"> {
  const { name, notes } = proposedStep(mirror, step);
  if (!issue || (name === step.name && notes === step.notes)) return { name: step.name, notes: step.notes };
  const titles = [issue.marker.title, fingerprint(issueTitle(issue.title))];
  const texts = [issue.marker.text, notesOf(issue.parts.content)?.print];
  return {
    name: titles.includes(fingerprint(issueTitle(name))) ? name : step.name,
    notes: texts.includes(notesPrint(notes)) ? notes : step.notes,
  };
}
