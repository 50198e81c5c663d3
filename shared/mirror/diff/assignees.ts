import type { User } from "../../github/people.ts";
import { ownerKey } from "../../plan/owners.ts";
import { isClosed, type StepView } from "../../plan/state.ts";
import type { Marker } from "../../render/marker.ts";
import type { Mirror } from "./mirror.ts";
import type { Change, OurIssue } from "./state.ts";

const MAX_ASSIGNEES = 10;

/** The login that a step's owner may be, in lower case. */
export const ownerLogin = ({ owner }: StepView): string | undefined =>
  /^[\w-]{1,39}$/.exec(ownerKey(owner))?.[0];

export const keyOfUser = ({ login }: User): string => login.toLowerCase();

export const assigneeNamed = (issue: OurIssue | undefined, key: string | undefined): User | undefined =>
  issue?.assignees.find((user) => keyOfUser(user) === key);

/** Whether we left the issue with its owner assigned. */
export const hadOwner = ({ owner, assignees }: Marker): boolean => !!owner && !!assignees?.includes(owner);

/** The owners to ask GitHub about. One who cannot be assigned, such as an agent, is asked about once. */
export function ownersToAssign({ nodes }: Mirror): string[] {
  const logins = nodes.flatMap(({ step, issue }) => {
    const login = step && !isClosed(step) ? ownerLogin(step) : undefined;
    if (!login || assigneeNamed(issue, login)) return [];
    return issue?.marker.owner !== login || hadOwner(issue.marker) ? login : [];
  });
  return [...new Set(logins)];
}

/** The account of an open step's owner, if its issue can have them. */
export function ownerOf({ users }: Mirror, step: StepView, issue: OurIssue | undefined): User | undefined {
  const login = isClosed(step) ? undefined : ownerLogin(step);
  const hasRoom = (issue?.assignees.length ?? 0) < MAX_ASSIGNEES;
  return assigneeNamed(issue, login) ?? (hasRoom && login ? users.get(login) : undefined);
}

/** A former owner, or else someone whose assignment was refused. Further assignees stay. */
function leaving(mirror: Mirror, step: StepView, issue: OurIssue): User[] {
  const { marker, assignees } = issue;
  if (marker.owner !== ownerLogin(step))
    return assignees.filter((user) => hadOwner(marker) && keyOfUser(user) === marker.owner);
  const refused = mirror.asked.find(
    (edit) => edit.kind === "assign" && edit.issue.id === issue.id && edit.step.owner === step.owner,
  );
  return assignees.filter(({ login }) => login === refused?.subject);
}

export function diffAssignees(mirror: Mirror, step: StepView, issue: OurIssue): Change[] {
  if (isClosed(step)) return [];
  const owner = ownerOf(mirror, step, issue);
  const gone = leaving(mirror, step, issue).filter((user) => user !== owner);
  return [
    ...gone.map((user): Change => ({ kind: "unassign", issue, user })),
    ...(owner && !issue.assignees.includes(owner) ? [{ kind: "assign", issue, user: owner } as const] : []),
  ];
}

/** Beside an owner, other assignees mean nothing to the plan, so they can come and go without a write. */
export function assigneeRecord(
  mirror: Mirror,
  step: StepView,
  issue: OurIssue | undefined,
): Pick<Marker, "owner" | "assignees"> {
  if (isClosed(step)) return { owner: issue?.marker.owner, assignees: issue?.marker.assignees };
  const owner = ownerOf(mirror, step, issue);
  const gone = issue ? leaving(mirror, step, issue) : [];
  const staying = owner ? [owner] : (issue?.assignees.filter((user) => !gone.includes(user)) ?? []);
  return {
    owner: ownerLogin(step),
    assignees: staying.length > 0 ? staying.map(keyOfUser).sort() : undefined,
  };
}
