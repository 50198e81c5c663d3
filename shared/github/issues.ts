import { type GitHub, literal, type Nodes, nodesOf, PAGE_INFO, type Page } from "./client.ts";
import { LABEL, type Label } from "./labels.ts";
import { ACTOR, type Actor, type RawActor, toActor, type User } from "./people.ts";

export interface IssueRef {
  id: string;
  number: number;
}

export type Closure = "completed" | "not_planned" | "duplicate";

export interface Placed extends IssueRef {
  repositoryId: string;
}

export interface Issue extends Placed {
  title: string;
  body: string;
  /** How it was closed, if it is. */
  closure: Closure | undefined;
  locked: boolean;
  createdAt: number;
  author: Actor;
  labels: Label[];
  assignees: User[];
  /** Who saved the last few versions of its body, newest first. One that was never edited has none. */
  versions: { id: string; actor: Actor }[];
  parent: (IssueRef & { isElsewhere?: boolean }) | undefined;
  blockedBy: IssueRef[];
  /** This repository's open pull requests that will close it. */
  pulls: number[];
}

interface RawIssue extends IssueRef, Pick<Issue, "title" | "body" | "locked"> {
  repository: { id: string };
  state: string;
  stateReason: string | null;
  createdAt: string;
  author: RawActor;
  labels: Nodes<Label>;
  assignees?: Nodes<User>;
  userContentEdits: Nodes<{ id: string; editor: RawActor }> | null;
  parent?: (IssueRef & { repository: { id: string } }) | null;
  blockedBy?: Nodes<IssueRef>;
  pulls?: Nodes<{ number: number; state: string; repository: { id: string } }>;
}

export const VERSIONS_LISTED = 5;

const trackingFields = ({ features }: GitHub): string => `
  id number title body state stateReason locked createdAt repository { id } author ${ACTOR}
  labels(first: 100) { nodes { ${LABEL} } }
  userContentEdits(first: ${VERSIONS_LISTED}) { nodes { id editor ${ACTOR} } }
  ${features.subIssues ? "parent { id number repository { id } }" : ""}`;

const issueFields = (github: GitHub): string => `${trackingFields(github)}
  assignees(first: 10) { nodes { id login } }
  ${github.features.dependencies ? "blockedBy(first: 50) { nodes { id number } }" : ""}
  ${github.features.closingPulls ? "pulls: closedByPullRequestsReferences(first: 5) { nodes { number state repository { id } } }" : ""}`;

const NEWEST_FIRST = "orderBy: { field: CREATED_AT, direction: DESC }";
const LAST_CHANGED_FIRST = "orderBy: { field: UPDATED_AT, direction: DESC }";
/** Room for those that people have just attached. A query is charged for as many as it asks for. */
const SPARE_SUB_ISSUES = 3;
const MAX_LAG_MS = 15 * 60_000;

const CLOSURES: Record<string, Closure> = { NOT_PLANNED: "not_planned", DUPLICATE: "duplicate" };

const toIssue = (raw: RawIssue): Issue => ({
  id: raw.id,
  number: raw.number,
  repositoryId: raw.repository.id,
  title: raw.title,
  body: raw.body,
  closure: raw.state === "OPEN" ? undefined : (CLOSURES[raw.stateReason ?? ""] ?? "completed"),
  locked: raw.locked,
  createdAt: Date.parse(raw.createdAt),
  author: toActor(raw.author),
  labels: nodesOf(raw.labels),
  assignees: nodesOf(raw.assignees),
  versions: nodesOf(raw.userContentEdits).map(({ id, editor }) => ({ id, actor: toActor(editor) })),
  parent: raw.parent
    ? {
        id: raw.parent.id,
        number: raw.parent.number,
        isElsewhere: raw.parent.repository.id !== raw.repository.id,
      }
    : undefined,
  blockedBy: nodesOf(raw.blockedBy),
  pulls: nodesOf(raw.pulls)
    .filter(({ state, repository }) => state === "OPEN" && repository.id === raw.repository.id)
    .map(({ number }) => number),
});

/** A read by number does not lag for minutes, as a list can. `null` if nothing has the number; `undefined` for a pull request. */
export async function readIssue(github: GitHub, number: number): Promise<Issue | null | undefined> {
  const raw = await github.read<RawIssue | { id?: undefined } | null>(
    `issueOrPullRequest(number: ${number}) { __typename ... on Issue { ${issueFields(github)} } }`,
  );
  return raw && (raw.id === undefined ? undefined : toIssue(raw));
}

/** In their order on GitHub. `expected` is a guess at how many there are. */
export async function readSubIssues(github: GitHub, parent: number, expected: number): Promise<Issue[]> {
  if (!github.features.subIssues) return [];
  const page = async (after: string, read: number): Promise<Page<RawIssue> | undefined> => {
    const size = github.pageSize(read > 0 ? 100 : Math.min(100, expected + SPARE_SUB_ISSUES));
    const field = `issue(number: ${parent}) { subIssues(first: ${size}, ${after}) { ${PAGE_INFO} nodes { ${issueFields(github)} } } }`;
    return (await github.read<{ subIssues: Page<RawIssue> } | null>(field, Math.max(10, expected)))
      ?.subIssues;
  };
  return (await github.readAll(page)).map(toIssue);
}

/**
 * Every open issue with the label, and the closed ones that changed last. They come without the assignees,
 * blockers and pull requests, which matter only on a step's issue.
 */
export async function listTracking(github: GitHub, label: string): Promise<Issue[]> {
  const list = (rest: string): Promise<Page<RawIssue>> =>
    github.read(
      `issues(labels: ${literal([label])}, first: ${github.pageSize(30)}, ${rest}) { ${PAGE_INFO} nodes { ${trackingFields(github)} } }`,
      30,
    );
  const [open, closed] = await Promise.all([
    github.readAll((after) => list(`states: OPEN, ${after}`)),
    github.readAll(
      (after) => list(`states: CLOSED, ${after}, ${LAST_CHANGED_FIRST}`),
      ({ length }) => length >= 30,
    ),
  ]);
  return [...open, ...closed].map(toIssue);
}

/** Those with the label, or only those of them that have changed since a time. It stops once it has the `most` wanted. */
export async function numbersLabelled(
  github: GitHub,
  label: string,
  { sinceMs, most = Number.POSITIVE_INFINITY }: { sinceMs?: number; most?: number } = {},
): Promise<number[]> {
  const since = sinceMs ? `filterBy: { since: ${literal(new Date(sinceMs).toISOString())} },` : "";
  const page = (after: string): Promise<Page<{ number: number }>> =>
    github.read(
      `issues(labels: ${literal([label])}, ${since} first: 100, ${after}) { ${PAGE_INFO} nodes { number } }`,
      sinceMs ? 2 : 10,
    );
  return (await github.readAll(page, ({ length }) => length >= most)).map(({ number }) => number);
}

export async function numbersChangedLast(github: GitHub, count: number): Promise<number[]> {
  const field = `issues(first: ${count}, ${LAST_CHANGED_FIRST}) { nodes { number } }`;
  return nodesOf(await github.read<Nodes<{ number: number }>>(field)).map(({ number }) => number);
}

/** It is empty if there is no such issue. */
export async function readBody(github: GitHub, number: number): Promise<string> {
  return (await github.read<{ body: string } | null>(`issue(number: ${number}) { body }`, 0.2))?.body ?? "";
}

/** An issue's sub-issues in order, with nothing but where each is. */
export async function listSubIssues(github: GitHub, parent: number): Promise<Placed[]> {
  if (!github.features.subIssues) return [];
  const raw = await github.read<{ subIssues: Nodes<IssueRef & Pick<RawIssue, "repository">> } | null>(
    `issue(number: ${parent}) { subIssues(first: 100) { nodes { id number repository { id } } } }`,
    2,
  );
  return nodesOf(raw?.subIssues).map(({ id, number, repository }) => ({
    id,
    number,
    repositoryId: repository.id,
  }));
}

/** The issues with the label that were made last, and may still need a write. */
export async function newestLabelled(github: GitHub, label: string, closedToo: boolean): Promise<number[]> {
  // Without sub-issues, nothing else leads to one that was closed before its parent listed it.
  const states = github.features.subIssues && !closedToo ? "OPEN" : "[OPEN, CLOSED]";
  const field = `issues(labels: ${literal([label])}, states: ${states}, first: 100, ${NEWEST_FIRST}) { nodes { number } }`;
  return nodesOf(await github.read<Nodes<{ number: number }>>(field, 2)).map(({ number }) => number);
}

export async function readParentBody(github: GitHub, number: number): Promise<string> {
  type Raw = { parent: { body: string } | null } | null;
  return (await github.read<Raw>(`issue(number: ${number}) { parent { body } }`))?.parent?.body ?? "";
}

type Listed = { number: number; body: string; createdAt: string };

const newestPage = (github: GitHub, after: string): Promise<Page<Listed>> =>
  github.read(
    `issues(first: ${github.pageSize(100)}, ${after}, ${NEWEST_FIRST}) { ${PAGE_INFO} nodes { number body createdAt } }`,
    50,
  );

/** Every issue, newest first, back to a time of which `isTooEarly` says so. */
export function listBackTo(
  github: GitHub,
  isTooEarly: (time: string) => Promise<boolean>,
): Promise<Listed[]> {
  let reached: string | undefined;
  return github.readAll(async (after) => {
    const [page, enough] = await Promise.all([newestPage(github, after), reached && isTooEarly(reached)]);
    reached = nodesOf(page).at(-1)?.createdAt;
    return enough ? undefined : page;
  });
}

/** The newest issues that the lists show, and the number up to which they can be taken to show them all. */
export async function readNewest(
  github: GitHub,
): Promise<{ issues: { number: number; body: string }[]; listedUpTo: number }> {
  const [issues, pulls] = await Promise.all([
    github.readAll(
      (after) => newestPage(github, after),
      ({ length }) => length >= 100,
    ),
    github.read<Nodes<{ number: number; createdAt: string }>>(
      `pullRequests(first: 100, ${NEWEST_FIRST}) { nodes { number createdAt } }`,
      2,
    ),
  ]);
  // Each list lags by itself, so a new pull request's number says nothing of the issues just before it.
  const settled = nodesOf(pulls).filter(({ createdAt }) => Date.parse(createdAt) < github.now() - MAX_LAG_MS);
  const numbers = [...issues, ...settled].map(({ number }) => number);
  return { issues, listedUpTo: Math.max(0, ...numbers) };
}

export interface StateChange {
  id: string;
  at: number;
  actor: Actor;
  /** A commit or pull request closed the issue by reaching this repository's default branch. */
  byMerge: boolean;
}

/** The last time that an issue was closed or reopened. */
export async function readStateChange(
  github: GitHub,
  { number, repositoryId }: Issue,
): Promise<StateChange | undefined> {
  type RawEvent = {
    id: string;
    createdAt: string;
    actor: RawActor;
    closer?: { repository?: { id: string } } | null;
  };
  const event = `id createdAt actor ${ACTOR}`;
  const closer = "closer { ... on Commit { repository { id } } ... on PullRequest { repository { id } } }";
  const raw = await github.read<{ timelineItems: Nodes<RawEvent> } | null>(
    `issue(number: ${number}) { timelineItems(last: 1, itemTypes: [CLOSED_EVENT, REOPENED_EVENT]) {
      nodes { ... on ClosedEvent { ${event} ${closer} } ... on ReopenedEvent { ${event} } } } }`,
  );
  const [last] = nodesOf(raw?.timelineItems);
  return (
    last && {
      id: last.id,
      at: Date.parse(last.createdAt),
      actor: toActor(last.actor),
      byMerge: last.closer?.repository?.id === repositoryId,
    }
  );
}
