import type { GitHub } from "../../github/client.ts";
import { countCarriers, readLabel } from "../../github/labels.ts";
import { readThread } from "../../github/threads.ts";
import { labelKey } from "../../render/labels.ts";
import { allWantedLabels, unwantedLabels } from "../diff/labels.ts";
import type { Mirror } from "../diff/mirror.ts";
import { dueNotes, type Note, noteId } from "../diff/notes.ts";
import type { State } from "../diff/state.ts";
import { findOurComment } from "./trust.ts";

/** What a diff needs to know only when it is about to make a label, delete one or post a note. One request at most. */
export async function observeDetails(
  github: GitHub,
  mirror: Mirror,
): Promise<Pick<State, "labels" | "spentLabels" | "postedNotes">> {
  const unknown = [...allWantedLabels(mirror)].filter(([key]) => !mirror.labels.has(key));
  const unwanted = unwantedLabels(mirror);
  const notes = mirror.nodes.flatMap((node) => dueNotes(mirror, node));
  const [found, totals, posted] = await Promise.all([
    Promise.all(unknown.map(([, { name }]) => readLabel(github, name))),
    Promise.all(unwanted.map(({ label }) => countCarriers(github, label.name))),
    Promise.all(notes.map((note) => isPosted(github, note))),
  ]);
  const spent = unwanted.filter(({ carriers }, index) => (totals[index] ?? 0) <= carriers);
  return {
    labels: new Map([
      ...mirror.labels,
      ...found.flatMap((label) => (label ? [[labelKey(label), label] as const] : [])),
    ]),
    spentLabels: new Set(spent.map(({ label }) => label.id)),
    postedNotes: new Set(notes.filter((_, index) => posted[index]).map(noteId)),
  };
}

async function isPosted(github: GitHub, { issue, topic, key }: Note): Promise<boolean> {
  const thread = await readThread(github, issue.number, github.now());
  const newestFirst = thread?.comments.toReversed() ?? [];
  return (await findOurComment(github, newestFirst, (each) => each.startsWith(`${topic}-`)))?.key === key;
}
