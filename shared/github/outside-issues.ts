import { type GitHub, literal, nodesOf } from "./client.ts";
import { failedAs } from "./errors.ts";
import type { IssueRef } from "./issues.ts";
import { LABEL, type Label } from "./labels.ts";
import { ACTOR, type Actor, isOutsider, type RawActor, toActor } from "./people.ts";

/** An issue or a pull request, as far as a step that waits on it cares. */
export interface OutsideIssue extends IssueRef {
  isPull: boolean;
  /** A merged pull request is completed. */
  state: "open" | "completed" | "dropped";
  /** It was completed by a merge into its own repository. */
  byMerge: boolean;
  closedBy: Actor;
  /** Its own author closed it, and is neither a member nor a collaborator. */
  byOutsider: boolean;
  labels: Label[];
}

interface Raw extends IssueRef {
  repository: { id: string };
  pullState?: string;
  state?: string;
  stateReason?: string | null;
  author?: RawActor;
  authorAssociation?: string;
  labels?: { nodes: Label[] };
  timelineItems?: { nodes: { actor: RawActor; closer: { repository?: { id: string } } | null }[] };
}

const HOME = "repository { id }";

const field = (number: number): string => `issueOrPullRequest(number: ${number}) {
  ... on PullRequest { id number ${HOME} pullState: state }
  ... on Issue { id number ${HOME} state stateReason author ${ACTOR} authorAssociation
    labels(first: 100) { nodes { ${LABEL} } }
    timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) { nodes { ... on ClosedEvent {
      actor ${ACTOR} closer { ... on Commit { ${HOME} } ... on PullRequest { ${HOME} } } } } } } }`;

function stateOf({ pullState, state = pullState, stateReason }: Raw): OutsideIssue["state"] {
  if (state === "OPEN") return "open";
  // Issues that were closed before GitHub had reasons have none.
  const isComplete = pullState ? state === "MERGED" : (stateReason ?? "COMPLETED") === "COMPLETED";
  return isComplete ? "completed" : "dropped";
}

function toOutsideIssue(raw: Raw): OutsideIssue {
  const [closing] = nodesOf(raw.timelineItems);
  const [closedBy, author] = [toActor(closing?.actor ?? null), toActor(raw.author ?? null)];
  return {
    id: raw.id,
    number: raw.number,
    isPull: raw.pullState !== undefined,
    state: stateOf(raw),
    byMerge: raw.pullState === "MERGED" || closing?.closer?.repository?.id === raw.repository.id,
    closedBy,
    byOutsider:
      !closedBy.login ||
      (closedBy.login === author.login &&
        isOutsider({ ...author, isBot: false }, raw.authorAssociation ?? "")),
    labels: nodesOf(raw.labels),
  };
}

export async function readOwnIssue(
  github: GitHub,
  repositoryId: string,
  number: number,
): Promise<OutsideIssue | undefined> {
  const raw = await github.read<Raw | null>(field(number));
  return raw?.repository.id === repositoryId ? toOutsideIssue(raw) : undefined;
}

const PER_QUERY = 100;

/**
 * Issues of other repositories, in the order asked. A private one's count as absent even if the token
 * can read them, or anyone who can edit a plan could learn what happens there.
 */
export async function readPublicIssues(
  github: GitHub,
  refs: { repo: string; number: number }[],
): Promise<(OutsideIssue | undefined)[]> {
  if (refs.length === 0) return [];
  const fields = refs.slice(0, PER_QUERY).map(({ repo, number }, index) => {
    const [owner = "", name = ""] = repo.split("/");
    return `r${index}: repository(owner: ${literal(owner)}, name: ${literal(name)}) { id isPrivate found: ${field(number)} }`;
  });
  const { data, errors } = await github.graphql(`{ ${fields.join("\n")} }`, {});
  const failure = errors.find(({ error }) => !failedAs(error, "not-found", "forbidden"));
  if (failure) throw failure.error;
  const issues = fields.map((_, index) => {
    const repository = data?.[`r${index}`] as { id: string; isPrivate: boolean; found: Raw | null } | null;
    const raw = repository?.isPrivate === false ? repository.found : null;
    return raw && raw.repository.id === repository?.id ? toOutsideIssue(raw) : undefined;
  });
  return [...issues, ...(await readPublicIssues(github, refs.slice(PER_QUERY)))];
}
