import { Uneditable } from "../../plan/plan-file.ts";
import { lineEndOf } from "../../plan/spelling.ts";
import { dependenciesOf, type Fields, fieldsOf, foreignStatus, textOf } from "../fields.ts";
import type { Assignment, Json } from "../json.ts";
import type { Input, StatusChange } from "../reading.ts";
import { type StState, stLines } from "./log.ts";
import { isOver, isSelected, missingProof, objections, stWord } from "./rules.ts";

/** Refuses what st would refuse, since st cannot load a file that breaks its rules. */
export function writeSt({ path, text }: Input, json: Json, state: StState, changes: StatusChange[]): string {
  const { items, envelope } = state;
  const needed = new Set(
    items.filter(isSelected).flatMap(({ deps }) => dependenciesOf(deps).map(({ id }) => id)),
  );
  const outside = new Set(
    items
      .filter((item) => !isSelected(item) && foreignStatus(item.status) !== "done")
      .map(({ id }) => textOf(id)),
  );
  // Left in the backlog, a reopened item would be offered to nobody.
  const canBeSelected = ({ deps }: Fields): boolean =>
    !dependenciesOf(deps).some(({ id }) => outside.has(id));
  const after = [...items];
  const assignments: Assignment[] = [];

  for (const { index, status } of changes) {
    const item = items[index] as Fields;
    const reason = status === "done" && missingProof(item, envelope);
    if (reason) {
      throw new Uneditable(
        `The policy in ${path} asks for proof before "${textOf(item.id)}" is completed, and ${reason}. ` +
          "Record the proof with st first.",
      );
    }
    const fields: Fields = { status: stWord(status) };
    if (isOver(status)) fields.in_plan = false;
    else if (status === "in_progress" || needed.has(textOf(item.id)) || canBeSelected(item))
      fields.in_plan = true;
    after[index] = { ...item, ...fields };
    for (const [key, value] of Object.entries(fields)) assignments.push([item, key, value]);
  }

  const known = new Set(objections(items, envelope));
  const objection = objections(after, envelope).find((each) => !known.has(each));
  if (objection) {
    throw new Uneditable(
      `st would not load ${path} after this change, because ${objection}. Settle that first, here or with st.`,
    );
  }

  if (json.assign && !("seq" in envelope)) return json.assign(assignments);
  const { allow_multiple_in_progress = false } = fieldsOf(envelope.mutation);
  const mutation = { allow_multiple_in_progress, actor: "stepsync" };
  const lineEnd = lineEndOf(text);
  return stLines({ ...envelope, mutation }, state.seq + 1, after).join(lineEnd) + lineEnd;
}
