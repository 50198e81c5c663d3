import type { WrittenCommand } from "../../commands/comment.ts";
import type { Actor } from "../../github/people.ts";
import type { Comment, Thread } from "../../github/threads.ts";
import type { OurIssue } from "../diff/state.ts";

/** A comment as its event gave it, which is before any edit. */
export interface Announced {
  repositoryId: string;
  thread: number;
  comment: Comment;
}

/** Something that a person asked for, by a comment or by closing or reopening a step's issue. */
export interface Request {
  /** The id of the comment or of the event. */
  key: string;
  at: number;
  author: Actor;
  thread: Thread;
  commands: WrittenCommand[];
  comment?: Comment;
  /** `byMerge`: it came with a merge to the default branch, which took write permission. */
  closing?: { issue: OurIssue; byMerge: boolean };
  byStranger?: boolean;
}
