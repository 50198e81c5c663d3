import { type GitHub, type Nodes, nodesOf } from "./client.ts";
import type { IssueRef } from "./issues.ts";
import { ACTOR, type Actor, type RawActor, toActor } from "./people.ts";

/** Who changed something on an issue, and when. */
export interface Deed {
  id: string;
  at: number;
  actor: Actor;
}

/** One text that an issue's body has had. It has none if someone deleted it from the history. */
export interface Version extends Deed {
  body: string | undefined;
}

const MAX_VERSIONS = 30;

/** The latest versions, newest first. A body that was never edited has none. */
export async function readVersions(github: GitHub, { number }: IssueRef): Promise<Version[]> {
  // Despite its name, `diff` is the whole text.
  type Raw = { id: string; editedAt: string; editor: RawActor; diff: string | null };
  const raw = await github.read<{ userContentEdits: Nodes<Raw> | null } | null>(
    `issue(number: ${number}) { userContentEdits(first: ${MAX_VERSIONS}) { nodes { id editedAt diff editor ${ACTOR} } } }`,
    10,
  );
  return nodesOf(raw?.userContentEdits).map(({ id, editedAt, editor, diff }) => ({
    id,
    at: Date.parse(editedAt),
    actor: toActor(editor),
    body: diff ?? undefined,
  }));
}

const ASSIGNEE = "user: assignee { ... on User { login } }";

/** Each kind of event: its type, the type that undoes it, and what it is about. */
const EVENTS = {
  title: { types: ["RenamedTitleEvent"], about: "title: currentTitle previousTitle" },
  assign: { types: ["AssignedEvent", "UnassignedEvent"], about: ASSIGNEE },
  unassign: { types: ["UnassignedEvent", "AssignedEvent"], about: ASSIGNEE },
  link: { types: ["BlockedByAddedEvent", "BlockedByRemovedEvent"], about: "other: blockingIssue { id }" },
  attach: { types: ["SubIssueAddedEvent", "SubIssueRemovedEvent"], about: "other: subIssue { id }" },
  unlink: { types: ["BlockedByRemovedEvent", "BlockedByAddedEvent"], about: "other: blockingIssue { id }" },
};

interface RawEvent {
  __typename: string;
  id: string;
  createdAt: string;
  actor: RawActor;
  title?: string;
  previousTitle?: string;
  user?: { login?: string } | null;
  other?: { id: string } | null;
}

/** The latest event of a kind about a title, a login or another issue's id, unless it has been undone. */
export async function readEvent(
  github: GitHub,
  { number }: IssueRef,
  kind: keyof typeof EVENTS,
  subject: string,
): Promise<(Deed & { previousTitle: string | undefined }) | undefined> {
  const { types, about } = EVENTS[kind];
  const itemTypes = types.map((type) => type.replace(/\B(?=[A-Z])/g, "_").toUpperCase());
  const fields = types.map((type) => `... on ${type} { id createdAt actor ${ACTOR} ${about} }`);
  const raw = await github.read<{ timelineItems: Nodes<RawEvent> } | null>(
    `issue(number: ${number}) { timelineItems(last: 50, itemTypes: [${itemTypes}]) { nodes { __typename ${fields.join(" ")} } } }`,
  );
  const last = nodesOf(raw?.timelineItems).findLast(
    ({ title, user, other }) =>
      (title ?? other?.id) === subject || user?.login?.toLowerCase() === subject.toLowerCase(),
  );
  if (!last || last.__typename !== types[0]) return undefined;
  const { id, createdAt, actor, previousTitle } = last;
  return { id, at: Date.parse(createdAt), actor: toActor(actor), previousTitle };
}
