import { onlyReadable } from "../model/replicas.ts";
import type { Caller, Issue, TimelineEvent, TimelineKind } from "../model/types.ts";
import { connection } from "./connections.ts";
import { type Arguments, entityFields, gitNode, type Resolvers, rejectOthers } from "./resolvers.ts";

const event = (own: Resolvers<TimelineEvent> = {}): Resolvers<TimelineEvent> => ({
  ...entityFields,
  actor: ({ actor }) => actor,
  ...own,
});

const stateReason = ({ stateReason }: TimelineEvent) => stateReason?.toUpperCase();
const closer = ({ closer }: TimelineEvent) =>
  closer && "oid" in closer ? gitNode(closer.repo, closer.oid) : closer;
const assignment = event({ assignee: ({ assignee }) => assignee });

/** The other issue is null once it has been deleted. */
const link = (field: string) =>
  event({ [field]: ({ other }, _, { world }) => world.nodes.get(other?.nodeId ?? "") });

export const timelineTypes: Record<TimelineKind, Resolvers<TimelineEvent>> = {
  ClosedEvent: event({ stateReason, closer }),
  ReopenedEvent: event({ stateReason }),
  MergedEvent: event({ commit: closer }),
  HeadRefDeletedEvent: event(),
  RenamedTitleEvent: event({
    previousTitle: ({ titles }) => titles?.previous,
    currentTitle: ({ titles }) => titles?.current,
  }),
  AssignedEvent: assignment,
  UnassignedEvent: assignment,
  BlockedByAddedEvent: link("blockingIssue"),
  BlockedByRemovedEvent: link("blockingIssue"),
  BlockingAddedEvent: link("blockedIssue"),
  BlockingRemovedEvent: link("blockedIssue"),
  SubIssueAddedEvent: link("subIssue"),
  SubIssueRemovedEvent: link("subIssue"),
  ParentIssueAddedEvent: link("parent"),
  ParentIssueRemovedEvent: link("parent"),
};

/** `CLOSED_EVENT` → `ClosedEvent` */
const kindsByItemType = new Map(
  [...Object.keys(timelineTypes), "IssueComment"].map((kind) => [
    kind.replace(/\B(?=[A-Z])/g, "_").toUpperCase(),
    kind,
  ]),
);

/** The order of birth, which an id holds below its billions. */
const sequence = ({ id }: { id: number }) => id % 1_000_000_000;

export function timelineItems(issue: Issue, { itemTypes, since, skip, ...page }: Arguments, caller: Caller) {
  const other = (itemTypes ?? ["every type"]).find((type: string) => !kindsByItemType.has(type));
  rejectOthers("timelineItems", { skip, [other]: other });
  const kinds = itemTypes.map((type: string) => kindsByItemType.get(type));
  const all = [...issue.timeline, ...onlyReadable(caller, issue.comments)].sort(
    (a, b) => sequence(a) - sequence(b),
  );
  const items = all.filter(({ kind, createdAt }) => kinds.includes(kind) && !(createdAt < Date.parse(since)));
  // GitHub's totalCount ignores `itemTypes`.
  return { ...connection(items, page), totalCount: all.length, filteredCount: items.length };
}
