import type { Account, Caller, Issue, Post, TimelineEvent, TimelineKind } from "./types.ts";

type Details = Omit<TimelineEvent, "kind" | "id" | "nodeId" | "createdAt" | "actor">;

export function recordEvent(caller: Caller, issue: Issue, kind: TimelineKind, details: Details = {}): void {
  issue.timeline.push(caller.world.add<TimelineEvent>({ kind, actor: caller.account, ...details }));
}

/** The first edit also lists the text that the post was made with. */
export function rewriteBody(post: Post & { createdAt: number }, body: string, editor: Account, at: number) {
  const earlier = post.versions ?? [{ body: post.body, editor: post.author, at: post.createdAt }];
  Object.assign(post, { body, editor, lastEditedAt: at, versions: [...earlier, { body, editor, at }] });
}
