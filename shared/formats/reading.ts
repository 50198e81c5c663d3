import type { Files } from "../plan/files.ts";
import type { Plan, Status, Step } from "../plan/model.ts";
import { type Problem, type UnreadableFile, unreadable } from "../plan/problem.ts";

export const FORMATS = [
  "st",
  "autonomous",
  "feature-list",
  "spec-kit",
  "checklist",
  "taskmaster",
  "beads",
  "stepsync",
] as const;

export type Format = (typeof FORMATS)[number];

/** What a reader is given. */
export interface Input {
  path: string;
  text: string;
  /** Absent if the reader is to tell by the text. */
  format: Format | undefined;
  tag: string | undefined;
  files: Files;
}

/** A step as its file gives it: the id may be empty or repeated, and dependencies may lead nowhere. */
export interface Entry extends Partial<Step> {
  id: string;
  name: string;
  status: Status;
  line: number;
  /** The id of the entry that groups this one. */
  parent?: string;
}

/** A new status for the entry at `index`. */
export interface StatusChange {
  index: number;
  status: Status;
}

export interface Reading extends Partial<Omit<Plan, "steps" | "path">> {
  format: Format;
  entries: Entry[];
  problems: Problem[];
  /** Names what the file holds and a plan does not. */
  leftOut(): string[];
  /** The file's text after the changes. Throws `Uneditable`. Absent if only its own tool should write it. */
  write?(changes: StatusChange[]): string;
  /** A sentence on how to make the changes that `write` cannot. */
  otherwise: string;
}

export const KNOWN_FORMATS =
  "The known formats are st (st-plan.jsonl or a snapshot), autonomous (task_list.md), " +
  "feature-list (feature_list.json), spec-kit (tasks.md), checklist (Markdown with - [ ] items), " +
  "taskmaster (tasks.json), beads (issues.jsonl) and stepsync (its own YAML or JSON).";

export function notAPlan({ path, text, format }: Input): UnreadableFile {
  const what = text.trim() ? `not a plan in ${format ? `the ${format}` : "a known"} format` : "empty";
  return unreadable(path, 1, `The file is ${what}.`, KNOWN_FORMATS);
}
