import type { Workspace } from "../plan/workspace.ts";
import { progressBetween } from "./overlay.ts";
import { type Replay, replay } from "./replay.ts";

/** The fields that `after` has changed, and whether each is a list that has only been added to. */
const fieldsSet = (before: Workspace, after: Workspace): [field: string, grew: boolean][] =>
  [...progressBetween(before, after)].flatMap(([plan, { steps }]) =>
    steps.flatMap(([id, { from, fields }]) =>
      Object.entries(fields).map(([name, value]): [string, boolean] => {
        const old: unknown = from[name as keyof typeof from];
        return [
          `${plan}/${id} ${name}`,
          Array.isArray(value) && Array.isArray(old) && value.length > old.length,
        ];
      }),
    ),
  );

/**
 * Whether the newer progress in `after` would be undone by a command that awaits merging, or would get one
 * withdrawn, since progress is replayed first.
 */
export function isWrittenOver({ accepted, applied }: Replay, after: Workspace): boolean {
  const waiting = applied.flatMap(({ entry, waits }) => (waits ? entry : []));
  const { proposed, withdrawn } = replay(after, waiting);
  const undone = new Set(fieldsSet(after, proposed).flatMap(([field, grew]) => (grew ? [] : field)));
  return withdrawn.length > 0 || fieldsSet(accepted, after).some(([field]) => undone.has(field));
}
