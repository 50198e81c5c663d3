import { diff } from "../diff/diff.ts";
import { roomFor, type State } from "../diff/state.ts";
import { record, toWrite } from "./record.ts";

const UNUSED_NUMBERS = 1e9;

/** How many writes it would take to make the issues match the plans. */
export function forecast(now: State): number {
  let state: State = { ...now, room: roomFor(Number.POSITIVE_INFINITY), spending: undefined };
  let writes = 0;
  for (let changes = diff(state); changes.length > 0; changes = diff(state)) {
    const done = changes.map((change) => {
      const number = UNUSED_NUMBERS + ++writes;
      return { write: toWrite(state, change), made: { id: String(number), number } };
    });
    state = record(state, done);
  }
  return writes;
}
