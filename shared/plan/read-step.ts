import {
  type Checkpoint,
  DEFAULT_DEPENDENCY_TYPE,
  type Dependency,
  distinctDependencies,
  parseStatus,
  type Step,
} from "./model.ts";
import { asLine, asList, asText, type StoredStep } from "./schema.ts";

/** `hold: no` holds nothing. */
export const NO = /^(false|no|off|n|0|)$/i;

export function toStep(fields: StoredStep, line: number): Step {
  const id = asLine(fields.id);
  const hold = asText(fields.hold);
  return {
    id,
    name: asLine(fields.name) || id,
    status: parseStatus(asText(fields.status)) ?? "pending",
    deps: toDependencies(fields.deps),
    outputs: asList(fields.outputs).map(asText),
    waived: asList(fields.waived).map(asText),
    summary: asText(fields.summary),
    checkpoint: toCheckpoint(fields.checkpoint),
    notes: asText(fields.notes),
    phase: asLine(fields.phase),
    owner: asLine(fields.owner),
    hold: NO.test(hold) ? "" : hold,
    verify: asList(fields.verify).map(asText).join(" && "),
    comments: asList(fields.comments).map((comment) =>
      typeof comment === "string"
        ? { date: "", author: "", text: asText(comment) }
        : { date: asText(comment.date), author: asLine(comment.author), text: asText(comment.text) },
    ),
    line,
  };
}

function toDependencies(stored: StoredStep["deps"]): Dependency[] {
  const deps = asList(stored).map((item): Dependency => {
    if (typeof item !== "object") return { id: asLine(item), type: DEFAULT_DEPENDENCY_TYPE };
    return { id: asLine(item.id), type: asText(item.type).toLowerCase() || DEFAULT_DEPENDENCY_TYPE };
  });
  return distinctDependencies(deps);
}

function toCheckpoint(stored: StoredStep["checkpoint"]): Checkpoint | undefined {
  if (!stored) return undefined;
  const parts = typeof stored === "string" ? { notes: stored } : stored;
  const checkpoint = {
    done: asText(parts.done),
    remaining: asText(parts.remaining),
    notes: asText(parts.notes),
  };
  return checkpoint.done || checkpoint.remaining || checkpoint.notes ? checkpoint : undefined;
}
