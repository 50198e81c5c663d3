import type { Write } from "../../github/writes.ts";
import { parseBody } from "../../render/marker.ts";
import type { Change, State } from "../diff/state.ts";
import { makesMarker, type Receipt, type Writer } from "../write/writer.ts";
import { record, toWrite } from "./record.ts";

const makesId = (write: Write): boolean => write.kind === "create-label" || makesMarker(write);

const hasCursor = (change: Change): boolean =>
  change.kind === "update" && parseBody(change.body ?? "").marker?.cursor !== undefined;

/**
 * Writes the changes in order, for as long as the writer has room, and returns the state after them.
 * Unless the next diff needs a new issue's, label's or comment's id, the last few stay queued to share a request.
 */
export async function apply(writer: Writer, state: State, changes: Change[]): Promise<State> {
  // A cursor vouches for every write before it, so those must be known to have landed.
  if (state.prints && changes.some(hasCursor)) {
    await writer.flush();
    if (writer.refusals.length > 0 || writer.hasReordered) return { ...state, prints: undefined };
  }
  const writes = changes.map((change) => toWrite(state, change));
  // Only its labels lead to an adopted issue, so they must not fail for being too new while our comment lands.
  if (writes.some((write) => write.kind === "section" && makesMarker(write)))
    await writer.awaitNew(writes.flatMap((write) => (write.kind === "label" ? write.labels : [])));
  const receipts: Receipt[] = [];
  for (const write of writes) {
    receipts.push(await writer.add(write));
    // The changes fitted when the diff was made, but time passes, and the App's other runs share the budget.
    if (writer.room.updates === 0) break;
  }
  if (receipts.some(({ write }) => makesId(write))) await writer.flush();
  return { ...record(state, receipts), room: writer.room, spending: writer.spending };
}
