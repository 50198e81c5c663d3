import type { IssueRef } from "../../github/issues.ts";
import type { Label } from "../../github/labels.ts";
import type { Write } from "../../github/writes.ts";
import { labelKey } from "../../render/labels.ts";
import { type Marker, parseBody } from "../../render/marker.ts";
import { type Change, type OurIssue, ourIssue, type State } from "../diff/state.ts";

/** A write, and the id and number of what it made, if it made anything. */
export interface Done {
  write: Write;
  made: IssueRef | undefined;
}

/** The write for a change, with its labels' ids. */
export function toWrite({ labels }: State, change: Change): Write {
  if (change.kind !== "create" && change.kind !== "label") return change;
  return { ...change, labels: change.labels.flatMap((spec) => labels.get(labelKey(spec)) ?? []) };
}

const without = <Item extends { id: string }>(items: Item[], gone: { id: string }[]): Item[] =>
  items.filter((item) => !gone.some(({ id }) => id === item.id));

const refOf = ({ id, number }: IssueRef): IssueRef => ({ id, number });

/** The state after these writes, so that the next diff needs no second look at GitHub. */
export function record(state: State, done: Done[]): State {
  const issues = new Map(state.issues);
  const labels = new Map(state.labels);
  const awaited = new Map(state.awaited);
  const edit = (ref: IssueRef | undefined, fields: (issue: OurIssue) => Partial<OurIssue>): void => {
    const issue = ourIssue({ issues }, ref);
    if (issue) issues.set(issue.number, { ...issue, ...fields(issue) });
  };
  const move = (child: IssueRef, from: IssueRef | undefined, to: IssueRef | undefined): void => {
    edit(from, ({ children }) => ({ children: without(children, [child]) }));
    edit(to, ({ children }) => ({ children: [...children, refOf(child)] }));
    edit(child, () => ({ parent: to && refOf(to) }));
  };

  for (const { write, made } of done) {
    if (write.kind === "create" && made) {
      issues.set(made.number, newIssue(state, write, made));
      move(made, undefined, write.parent);
    } else if (write.kind === "create-label" && made) {
      labels.set(labelKey(write), { id: made.id, name: write.name, description: write.description });
    } else if (write.kind === "delete-label") {
      labels.delete(labelKey(write.label));
      for (const issue of issues.values())
        edit(issue, () => ({ labels: without(issue.labels, [write.label]) }));
    } else if (write.kind === "attach")
      move(write.issue, issues.get(write.issue.number)?.parent, write.parent);
    else if (write.kind === "detach") move(write.issue, write.parent, undefined);
    else if (write.kind === "label" || write.kind === "unlabel") {
      edit(write.issue, (issue) => ({ labels: labelsAfter(issue.labels, write) }));
      const theirs = awaited.get(write.issue.number);
      if (theirs) awaited.set(theirs.number, { ...theirs, labels: labelsAfter(theirs.labels, write) });
    } else if (write.kind === "reorder")
      edit(write.parent, ({ children }) => ({ children: moved(children, write) }));
    else if ("issue" in write)
      edit(write.issue, (issue) => ({
        ...changedFields(issue, write),
        ...changedAdoption(issue, write, made),
      }));
  }
  return { ...state, issues, labels, awaited };
}

const labelsAfter = (labels: Label[], write: Write & { kind: "label" | "unlabel" }): Label[] =>
  write.kind === "label" ? [...labels, ...write.labels] : without(labels, write.labels);

function changedFields(issue: OurIssue, write: Write): Partial<OurIssue> {
  switch (write.kind) {
    case "update": {
      const { title = issue.title, body = issue.body, state = issue.closure } = write;
      return { ...withBody(issue, body), title, closure: state === "open" ? undefined : state };
    }
    case "section":
      return withBody(issue, write.body);
    case "close":
      return { closure: write.closure };
    case "assign":
      return { assignees: [...issue.assignees, write.user] };
    case "unassign":
      return { assignees: without(issue.assignees, [write.user]) };
    case "link":
      return { blockedBy: [...issue.blockedBy, refOf(write.blocker)] };
    case "unlink":
      return { blockedBy: without(issue.blockedBy, [write.blocker]) };
    default:
      return {};
  }
}

function withBody({ marker }: OurIssue, body: string): Partial<OurIssue> {
  const parts = parseBody(body);
  return { body, parts, marker: parts.marker ?? marker };
}

function changedAdoption({ adoption }: OurIssue, write: Write, made: Done["made"]): Partial<OurIssue> {
  if (!adoption) return {};
  const { comment, twins, stateChanges } = adoption;
  if (write.kind === "section") return { adoption: { ...adoption, comment: comment ?? made?.id } };
  if (write.kind === "close" || write.kind === "update")
    return { adoption: { ...adoption, stateChanges: stateChanges + 1 } };
  if (write.kind !== "delete-comment" && write.kind !== "edit-comment") return {};
  const isLeft = (id: string | undefined): boolean => id !== write.comment;
  return {
    adoption: { ...adoption, comment: isLeft(comment) ? comment : undefined, twins: twins.filter(isLeft) },
  };
}

function moved(children: IssueRef[], { issue, side, sibling }: Write & { kind: "reorder" }): IssueRef[] {
  const others = without(children, [issue]);
  const place = others.findIndex(({ id }) => id === sibling.id) + (side === "after" ? 1 : 0);
  return others.toSpliced(place, 0, refOf(issue));
}

function newIssue(
  { viewer }: State,
  { title, body, labels, assignee }: Write & { kind: "create" },
  made: IssueRef,
): OurIssue {
  const parts = parseBody(body);
  return {
    ...refOf(made),
    title,
    body,
    labels,
    assignees: assignee ? [assignee] : [],
    versions: [],
    parts,
    marker: parts.marker as Marker,
    author: { login: viewer, isBot: false, id: undefined },
    repositoryId: "",
    closure: undefined,
    locked: false,
    createdAt: 0,
    parent: undefined,
    children: [],
    blockedBy: [],
    pulls: [],
  };
}
