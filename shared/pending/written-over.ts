import type { Workspace } from "../plan/workspace.ts";
import { progressBetween } from "./overlay.ts";
import { type Replay, replay } from "./replay.ts";

/** The fields that `after` has set. A list is only ever added to. */
const fieldsSet = (before: Workspace, after: Workspace): string[] =>
  [...progressBetween(before, after)].flatMap(([plan, { steps }]) =>
    steps.flatMap(([id, { fields }]) =>
      Object.entries(fields).flatMap(([name, value]) =>
        Array.isArray(value) ? [] : `${plan}/${id} ${name}`,
      ),
    ),
  );

/** Whether a command that awaits merging would undo the newer progress in `after`, since progress is replayed first. */
export function isWrittenOver({ accepted, applied }: Replay, after: Workspace): boolean {
  const waiting = applied.flatMap(({ entry, waits }) => (waits ? entry : []));
  const later = new Set(fieldsSet(after, replay(after, waiting).proposed));
  return fieldsSet(accepted, after).some((field) => later.has(field));
}
