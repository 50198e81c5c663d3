export const STATUSES = ["pending", "blocked", "in_progress", "done", "deferred", "canceled"] as const;

/** What the file stores. What follows from it is a `State`. */
export type Status = (typeof STATUSES)[number];

export interface Dependency {
  /** A step of the same plan, `other-plan/step-id`, or an issue: `#88` or `owner/name#77`. */
  id: string;
  type: string;
}

/** An issue or a pull request that a step depends on. */
export interface OutsideRef {
  /** `owner/name`, or none for the plan's own repository. */
  repo: string | undefined;
  number: number;
}

export interface Checkpoint {
  done: string;
  remaining: string;
  notes: string;
}

/** Starts each line that the loop writes into a checkpoint's notes, which tells them from an agent's. */
export const LOOP_MARK = "[loop] ";

export const rowsNotByLoop = (checkpoint: Checkpoint | undefined): string[] =>
  checkpoint?.notes?.split("\n").filter((row) => !row.startsWith(LOOP_MARK)) ?? [];

export interface StepComment {
  date: string;
  author: string;
  text: string;
}

export const DEFAULT_DEPENDENCY_TYPE = "blocks";

export const gates = (dependency: Dependency): boolean => dependency.type !== "related";

/** One dependency for each step. Where a step is named twice, the one that gates counts. */
export function distinctDependencies(deps: Dependency[]): Dependency[] {
  const byId = new Map<string, Dependency>();
  for (const dependency of deps)
    if (!byId.has(dependency.id) || gates(dependency)) byId.set(dependency.id, dependency);
  return [...byId.values()];
}

const STATUS_WORDS = new Map<string, Status>([
  ...STATUSES.map((status): [string, Status] => [status.replace("_", ""), status]),
  ["open", "pending"],
  ["queued", "pending"],
  ["todo", "pending"],
  ["active", "in_progress"],
  ["doing", "in_progress"],
  ["completed", "done"],
  ["closed", "done"],
  ["cancelled", "canceled"],
]);

export const parseStatus = (word: string): Status | undefined =>
  STATUS_WORDS.get(
    word
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[\s_-]/g, ""),
  );

/** A file, folder or glob. It may have to hold certain texts, or to be gone. */
export type Output = string | { path: string; contains?: string[]; absent?: boolean };

/** Most urgent first. */
export const PRIORITIES = ["critical", "high", "normal", "low"] as const;

export type Priority = (typeof PRIORITIES)[number];

/** Takes our words, those of other tools, and a rank from 0 such as `1` or `P1`. */
export function parsePriority(written: string): Priority | undefined {
  const word = written.normalize("NFKC").trim().toLowerCase();
  const rank = /^p?(\d+)$/.exec(word)?.[1];
  if (rank) return PRIORITIES[Number(rank)] ?? "low";
  if (word === "medium") return "normal";
  return word === "urgent" ? "critical" : PRIORITIES.find((priority) => priority === word);
}

/** `12` or `#12`. GitHub's numbers fit in 31 bits. */
export const parseIssueNumber = (written: string): number | undefined =>
  Number(/^#?(\d{1,9})$/.exec(written.normalize("NFKC").trim())?.[1]) || undefined;
