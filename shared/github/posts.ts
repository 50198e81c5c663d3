import { type GitHub, literal, nodesOf } from "./client.ts";
import { ACTOR, type Actor, type RawActor, toActor } from "./people.ts";

export interface Post {
  id: string;
  body: string;
  author: Actor;
  createdAt: number;
}

/** Some of an issue's comments, newest first. */
export interface PostPage {
  posts: Post[];
  /** The cursor for the comments before these, if there are any. */
  earlier: string | undefined;
  /** How many times the issue has been closed or reopened. */
  stateChanges: number;
}

interface RawPage {
  comments?: {
    pageInfo: { hasPreviousPage: boolean; startCursor: string };
    nodes: (Pick<Post, "id" | "body"> & { author: RawActor; createdAt: string })[];
  };
  timelineItems?: { filteredCount: number };
}

/** It leaves reactions out, so that hundreds of issues cost little. */
export async function readPosts(github: GitHub, number: number, before?: string): Promise<PostPage> {
  const raw = await github.read<RawPage | null>(
    `issueOrPullRequest(number: ${number}) { __typename ... on Issue {
      comments(last: ${github.pageSize(100)}, before: ${literal(before ?? null)}) {
        pageInfo { hasPreviousPage startCursor } nodes { id body createdAt author ${ACTOR} } }
      timelineItems(last: 1, itemTypes: [CLOSED_EVENT, REOPENED_EVENT]) { filteredCount } } }`,
    2,
  );
  const { comments, timelineItems } = raw ?? {};
  return {
    posts: nodesOf(comments)
      .map((post) => ({ ...post, author: toActor(post.author), createdAt: Date.parse(post.createdAt) }))
      .reverse(),
    earlier: comments?.pageInfo.hasPreviousPage ? comments.pageInfo.startCursor : undefined,
    stateChanges: timelineItems?.filteredCount ?? 0,
  };
}
