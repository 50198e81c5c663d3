import type { Problem } from "../../plan/problem.ts";
import { asList } from "../../plan/schema.ts";
import { dependenciesOf, fieldsOf, notesOf, statusOf, textOf, unreadKeys } from "../fields.ts";
import type { Json } from "../json.ts";
import { type Entry, type Input, notAPlan, type Reading } from "../reading.ts";
import { isStRecord, replay } from "./log.ts";
import { writeSt } from "./write.ts";

const NOTES = {
  notes: "",
  acceptance: "Acceptance",
  contract: "Contract",
  validation: "Validation",
  proof: "Proof",
};
const READ = ["id", "step", "status", "deps", "comments", "parent_id", ...Object.keys(NOTES)];

export function readSt(input: Input, json: Json): Reading {
  const records = asList(json.value).map(fieldsOf);
  if (!records.some(isStRecord)) throw notAPlan(input);
  const state = replay(input.path, json);
  const problems: Problem[] = [];

  const entries = state.items.map((item): Entry => {
    const line = state.lineOf(item);
    return {
      id: textOf(item.id),
      name: textOf(item.step),
      status: statusOf(item.status, { file: input.path, line }, problems),
      line,
      deps: dependenciesOf(item.deps),
      parent: textOf(item.parent_id),
      notes: notesOf(item, NOTES),
      comments: json
        .records(item.comments, item)
        .map(({ ts, author, text }) => ({ date: textOf(ts), author: textOf(author), text: textOf(text) })),
    };
  });

  return {
    format: "st",
    entries,
    problems,
    leftOut: () => [...(state.envelope.graph ? ["graph"] : []), ...unreadKeys(state.items, READ)],
    write: (changes) => writeSt(input, json, state, changes),
    otherwise: "Use st.",
  };
}
