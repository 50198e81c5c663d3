import { type GitHub, literal, nodesOf, PAGE_INFO, type Page } from "./client.ts";
import type { IssueRef } from "./issues.ts";
import { ACTOR, type Actor, isOutsider, type RawActor, toActor } from "./people.ts";

export interface Comment {
  id: string;
  /** Its id in REST and in events. Later comments have higher ones. */
  number: number;
  body: string;
  author: Actor;
  createdAt: number;
  edited: boolean;
  /** Its author is a person who is neither a member nor a collaborator, as far as GitHub tells. */
  byOutsider: boolean;
  /** Who has reacted with 👀, and also with 👍 or 😕. They are read only on request. */
  verdicts?: Actor[] | undefined;
}

/** An issue or a pull request, with its latest comments, oldest first. */
export interface Thread extends IssueRef {
  locked: boolean;
  comments: Comment[];
  /** Present on an open pull request. */
  pull: { branch: string; fromFork: boolean } | undefined;
}

type RawReactions = { content: string; reactors: { nodes: RawActor[] } }[];

interface RawThread extends IssueRef {
  locked: boolean;
  updatedAt: string;
  comments: {
    pageInfo: { hasPreviousPage: boolean; startCursor: string | null };
    nodes: ({
      id: string;
      url: string;
      body: string;
      author: RawActor;
      createdAt: string;
      lastEditedAt: string | null;
      authorAssociation: string;
      reactionGroups?: RawReactions | null;
    } | null)[];
  };
  pullState?: string;
  headRefName?: string;
  isCrossRepository?: boolean;
}

const threadFields = (window: string, more = ""): string => `id number locked updatedAt comments(${window}) {
  pageInfo { hasPreviousPage startCursor } nodes { id url body author ${ACTOR} authorAssociation createdAt lastEditedAt ${more} } }`;
const REACTIONS =
  "reactionGroups { content reactors(first: 10) { nodes { __typename ... on Actor { login } } } }";
const PULL_FIELDS = "pullState: state headRefName isCrossRepository";

function verdictsIn(groups: RawReactions): Actor[] {
  const reactors = (...contents: string[]): Actor[] =>
    groups
      .filter(({ content }) => contents.includes(content))
      .flatMap((group) => nodesOf(group.reactors).map(toActor));
  const looked = reactors("EYES");
  return reactors("THUMBS_UP", "CONFUSED").filter(({ login }) =>
    looked.some((actor) => actor.login === login),
  );
}

const toThread = ({
  id,
  number,
  locked,
  comments,
  pullState,
  headRefName = "",
  isCrossRepository = false,
}: RawThread): Thread => ({
  id,
  number,
  locked,
  comments: nodesOf(comments).map(
    ({ url, author, createdAt, lastEditedAt, authorAssociation, reactionGroups, ...comment }) => ({
      ...comment,
      number: Number(url.slice(url.lastIndexOf("-") + 1)),
      author: toActor(author),
      createdAt: Date.parse(createdAt),
      edited: lastEditedAt !== null,
      byOutsider: isOutsider(toActor(author), authorAssociation),
      verdicts: reactionGroups ? verdictsIn(reactionGroups) : undefined,
    }),
  ),
  pull: pullState === "OPEN" ? { branch: headRefName, fromFork: isCrossRepository } : undefined,
});

/** A thread with every comment since the given time. Their `verdicts` cost up to two points a page. */
export async function readThread(
  github: GitHub,
  number: number,
  sinceMs = 0,
  { verdicts = false } = {},
): Promise<Thread | undefined> {
  let thread: Thread | undefined;
  for (let cursor: string | null = null; ; ) {
    const fields = threadFields(
      `last: ${github.pageSize(100)}, before: ${literal(cursor)}`,
      verdicts ? REACTIONS : "",
    );
    const raw: RawThread | null = await github.read(
      `issueOrPullRequest(number: ${number}) { ... on Issue { ${fields} } ... on PullRequest { ${fields} ${PULL_FIELDS} } }`,
      5,
    );
    if (!raw) return undefined;
    const page = toThread(raw);
    thread = { ...page, comments: [...page.comments, ...(thread?.comments ?? [])] };
    if (!hasEarlier(raw, sinceMs)) return thread;
    cursor = raw.comments.pageInfo.startCursor;
  }
}

const hasEarlier = ({ comments }: RawThread, sinceMs: number): boolean =>
  comments.pageInfo.hasPreviousPage && Date.parse(nodesOf(comments)[0]?.createdAt ?? "") >= sinceMs;

/** The threads that changed last. With `sinceMs`, all that have changed since, with all their comments since. */
export async function listRecentThreads(github: GitHub, sinceMs?: number): Promise<Thread[]> {
  const list = (name: string, size: number, extra = ""): Promise<RawThread[]> =>
    github.readAll<RawThread>(
      (after) =>
        github.read<Page<RawThread>>(
          `${name}(first: ${github.pageSize(size)}, ${after}, orderBy: { field: UPDATED_AT, direction: DESC }) { ${PAGE_INFO} nodes { ${threadFields("last: 20")} ${extra} } }`,
          size / 2,
        ),
      (nodes) =>
        sinceMs === undefined
          ? nodes.length >= size
          : nodes.some(({ updatedAt }) => Date.parse(updatedAt) < sinceMs),
    );
  const [issues, pulls] = await Promise.all([
    list("issues", sinceMs === undefined ? 30 : 100),
    list("pullRequests", 20, PULL_FIELDS),
  ]);
  const whole = async (raw: RawThread): Promise<Thread> =>
    (sinceMs !== undefined &&
      hasEarlier(raw, sinceMs) &&
      (await readThread(github, raw.number, sinceMs, { verdicts: true }))) ||
    toThread(raw);
  return Promise.all([...issues, ...pulls].map(whole));
}
