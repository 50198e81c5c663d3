import type { WrittenCommand } from "../../commands/comment.ts";
import type { Actor } from "../../github/people.ts";
import type { Comment, Thread } from "../../github/threads.ts";
import type { IssueEdit, OurIssue } from "../diff/state.ts";

/** A comment as its event gave it, which is before any edit. */
export interface Announced {
  repositoryId: string;
  thread: number;
  comment: Comment;
}

/** Something that a person asked for, by a comment or by closing, reopening or editing a step's issue. */
export interface Request {
  /** The id of the comment, the event or the version of the body. */
  key: string;
  at: number;
  author: Actor;
  thread: Thread;
  commands: WrittenCommand[];
  comment?: Comment;
  /** `byMerge`: it came with a merge to the default branch, which took write permission. */
  closing?: { issue: OurIssue; byMerge: boolean };
  /** Its command is worked out when its turn comes. `isStale`: the plan has changed the same text meanwhile. */
  edit?: IssueEdit & { isStale: boolean };
  byStranger?: boolean;
}
