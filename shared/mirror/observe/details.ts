import type { GitHub } from "../../github/client.ts";
import { filterTogether } from "../../github/filter-together.ts";
import { countCarriers, readLabel } from "../../github/labels.ts";
import { readAssignable } from "../../github/people.ts";
import { readThread } from "../../github/threads.ts";
import { labelKey } from "../../render/labels.ts";
import type { Turns } from "../commands/turns.ts";
import type { RunContext } from "../context.ts";
import { keyOfUser, ownersToAssign } from "../diff/assignees.ts";
import { allWantedLabels, unwantedLabels } from "../diff/labels.ts";
import { dueNotes, type Note, noteId } from "../diff/notes.ts";
import type { State } from "../diff/state.ts";
import type { Writer } from "../write/writer.ts";
import { knownApps } from "./apps.ts";
import type { Observed } from "./observe.ts";
import { findOurComment } from "./trust.ts";

/**
 * The state for a pass's first diff. It takes a request only if there are labels to make or delete, or
 * notes to post, since any of that may have been done already, or owners to assign.
 */
export async function observeState(
  { github, journal }: RunContext,
  { requests, asked }: Observed,
  { seen, unanswered, strangers }: Turns,
  writer: Writer,
): Promise<State> {
  const { mirror } = seen;
  const unknown = [...allWantedLabels(mirror)].filter(([key]) => !mirror.labels.has(key));
  const notes = mirror.nodes.flatMap((node) => dueNotes(mirror, node));
  // A member who starts a step has just given their account, which spares asking for it.
  const authors = requests.flatMap(({ author: { id, login }, comment, byStranger }) =>
    id && comment && !byStranger ? { id, login } : [],
  );
  const owners = ownersToAssign(mirror).filter((login) => !authors.map(keyOfUser).includes(login));
  const [assignable, found, spent, posted] = await Promise.all([
    Promise.all(owners.map((login) => readAssignable(github, login))),
    Promise.all(unknown.map(([, { name }]) => readLabel(github, name))),
    filterTogether(
      unwantedLabels(mirror),
      async ({ label, carriers }) => (await countCarriers(github, label.name)) <= carriers,
    ),
    filterTogether(notes, (note) => isPosted(github, note)),
  ]);
  return {
    ...mirror,
    unanswered,
    asked,
    users: new Map([...authors, ...assignable].flatMap((user) => (user ? [[keyOfUser(user), user]] : []))),
    ledger: { apps: await knownApps(github), ...(strangers && { strangers }) },
    labelsSingly: journal.labelRefused,
    room: writer.room,
    spending: writer.spending,
    labels: new Map([
      ...mirror.labels,
      ...found.flatMap((label) => (label ? [[labelKey(label), label] as const] : [])),
    ]),
    spentLabels: new Set(spent.map(({ label }) => label.id)),
    postedNotes: new Set(posted.map(noteId)),
  };
}

async function isPosted(github: GitHub, { issue, topic, key }: Note): Promise<boolean> {
  const thread = await readThread(github, issue.number, github.now());
  const newestFirst = thread?.comments.toReversed() ?? [];
  return (await findOurComment(github, newestFirst, (each) => each.startsWith(`${topic}-`)))?.key === key;
}
