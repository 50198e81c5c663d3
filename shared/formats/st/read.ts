import { DEFAULT_DEPENDENCY_TYPE, gates, parsePriority } from "../../plan/model.ts";
import type { Problem } from "../../plan/problem.ts";
import { asList } from "../../plan/schema.ts";
import { dependenciesOf, fieldsOf, labelsOf, notesOf, statusOf, textOf, unreadKeys } from "../fields.ts";
import type { Json } from "../json.ts";
import { type Entry, type Input, notAPlan, type Reading } from "../reading.ts";
import { isStRecord, replay } from "./log.ts";
import { isSelected } from "./rules.ts";
import { writeSt } from "./write.ts";

const NOTES = {
  notes: "",
  acceptance: "Acceptance",
  contract: "Contract",
  validation: "Validation",
  proof: "Proof",
};
const READ = [
  "id",
  "step",
  "status",
  "deps",
  "comments",
  "parent_id",
  "priority",
  "labels",
  "in_plan",
  ...Object.keys(NOTES),
];

export function readSt(input: Input, json: Json): Reading {
  const records = asList(json.value).map(fieldsOf);
  if (!records.some(isStRecord)) throw notAPlan(input);
  const state = replay(input.path, json);
  const problems: Problem[] = [];

  const entries = state.items.map((item): Entry => {
    const line = state.lineOf(item);
    const status = statusOf(item.status, { file: input.path, line }, problems);
    return {
      id: textOf(item.id),
      name: textOf(item.step),
      status,
      hold: status === "blocked" ? 'Its status in st is "blocked"' : "",
      holdIfFree:
        status === "pending" && !isSelected(item) ? "It is in st's backlog. Choose it with `st select`" : "",
      priority: parsePriority(textOf(item.priority)) ?? "",
      labels: labelsOf(item.labels),
      line,
      // In st a dependency of any type gates, and a parent only groups.
      deps: dependenciesOf(item.deps).map((each) =>
        gates(each) ? each : { ...each, type: DEFAULT_DEPENDENCY_TYPE },
      ),
      group: textOf(item.parent_id),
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
