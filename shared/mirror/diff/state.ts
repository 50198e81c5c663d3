import type { Burst } from "../../github/budget.ts";
import type { Issue, IssueRef } from "../../github/issues.ts";
import type { Label } from "../../github/labels.ts";
import type { User } from "../../github/people.ts";
import type { Write } from "../../github/writes.ts";
import type { Problem } from "../../plan/problem.ts";
import type { StepView } from "../../plan/state.ts";
import type { Workspace } from "../../plan/workspace.ts";
import type { Obstacle } from "../../render/adopted.ts";
import type { LabelSpec } from "../../render/labels.ts";
import type { Body, Cursor, Marker } from "../../render/marker.ts";
import type { Standing } from "../../render/outside.ts";
import type { PendingNote } from "../../render/pending.ts";

/** An issue that mirrors a plan, a group or a step. */
export interface OurIssue extends Issue {
  marker: Marker;
  parts: Body;
  /** Its sub-issues in order, people's own among them. */
  children: (IssueRef & { isElsewhere?: boolean })[];
  /** Set if someone else made it. `body`, `parts` and `marker` are then those of our comment on it. */
  adoption?: Adoption;
}

interface Adoption {
  /** The id of our comment, once it has one, and of any older copies. */
  comment: string | undefined;
  twins: string[];
  /** When the oldest of them was posted. */
  since: number | undefined;
  /** How many times the issue has been closed or reopened. */
  stateChanges: number;
}

export const isLive = ({ marker }: OurIssue): boolean => !marker.retired;

/** The issue that a link leads to, if it is ours. Another repository's can have the same number. */
export function ourIssue({ issues }: Pick<State, "issues">, ref: IssueRef | undefined): OurIssue | undefined {
  const issue = ref && issues.get(ref.number);
  return issue?.id === ref?.id ? issue : undefined;
}

/** `subject` is the new text, the login, or the id of the blocker's issue. */
export type Difference = { subject: string } & (
  | { kind: "title" }
  /** `cut`: only their start was shown. */
  | { kind: "notes"; cut: boolean }
  /** `owner`: whose the step would be. */
  | { kind: "assign" | "unassign"; owner: string }
  | { kind: "link" | "unlink"; blocker: StepView }
);

/** Something on a step's issue that is neither as we left it nor as the plan says. */
export type StepEdit = Difference & {
  issue: OurIssue;
  /** With what awaits merging. */
  step: StepView;
};

export type IssueEdit =
  | StepEdit
  /** A new title for a tracking issue or a group, which no command changes. */
  | { kind: "heading"; subject: string; issue: OurIssue; path: string }
  /** A person's issue under a tracking issue. `subject` is its id. */
  | { kind: "attach"; subject: string; issue: OurIssue; number: number };

/** How many more writes of each kind a pass can afford. */
export interface Room {
  /** Changes to issues that exist, which is how a command shows its effect. */
  updates: number;
  /** A long list of new issues, links or moves. It leaves some of the budget for commands. */
  backlog: number;
  backlogThisHour: number;
  tracking: number;
}

/** This account's recent writes, which later runs learn of from the tracking issue. */
export interface Spending {
  /** The last one is this pass's. */
  bursts: Burst[];
  /** Writes made before this no longer count. */
  sinceMs: number;
  /** The pass has written so much that the count is worth a write of its own. */
  worthRecording: boolean;
}

/** What a tracking issue records and says of its plan's pending commands. */
export interface Awaiting {
  pull?: number;
  note?: PendingNote | undefined;
}

export type Prints = Pick<Cursor, "outline" | "stretches">;

/** What stands in for the issues that have not been read. */
interface PartialRead {
  /** The markers that list other issues, by number. */
  parents: ReadonlyMap<number, Marker>;
  /** The steps that may differ from what the cursor vouches for. Their issues and their blockers' have been read. */
  changed: ReadonlySet<StepView>;
  /** So many issues have changed since the cursor that moving it is worth a write. */
  isCursorOld: boolean;
}

/** All that a diff goes by. It is plain data, with no way to reach GitHub. */
export interface State {
  workspace: Workspace;
  /** The plans with all that awaits merging. It is `workspace` itself if nothing does. */
  proposed: Workspace;
  /** While there are any, every plan counts as invalid. */
  settingsProblems: Problem[];
  /** By plan. One that is not listed keeps the pull request that its tracking issue records. */
  awaiting: ReadonlyMap<string, Awaiting>;
  issues: ReadonlyMap<number, OurIssue>;
  /** Set if `issues` are only those that may have to change. */
  partial?: PartialRead | undefined;
  /** By plan, for their cursors. Plans that are quickly read whole have none. */
  prints?: ReadonlyMap<string, Prints> | undefined;
  /** The numbers that steps name but cannot adopt. */
  unadoptable: ReadonlyMap<number, Obstacle>;
  /** How the issues and pull requests that steps wait on stand, by the id in `deps`. */
  standings: ReadonlyMap<string, Standing>;
  /** This repository's issues that steps wait on or that carry our label for it, and whether they should. */
  awaited: ReadonlyMap<number, IssueRef & { labels: Label[]; isWanted: boolean }>;
  /** The issues that a person has closed, reopened or edited, and that stay so until that has been answered. */
  unanswered: ReadonlySet<number>;
  /** The edits that were put to the plan. Any that it does not have by now were refused. */
  asked: readonly IssueEdit[];
  /** Those who are known to be assignable, by their login in lower case. */
  users: ReadonlyMap<string, User>;
  /** The labels known to exist, by `labelKey`. */
  labels: ReadonlyMap<string, Label>;
  /** The ids of `needs:` labels that no step wants any more, and that only our issues carry. */
  spentLabels: ReadonlySet<string>;
  /** The notes that are due but were posted by a run which then died, by `noteId`. */
  postedNotes: ReadonlySet<string>;
  /** Set once GitHub has refused a label, as it does an archived one, so that this holds nothing else up. */
  labelsSingly: boolean;
  repositoryUrl: string;
  features: { subIssues: boolean; dependencies: boolean; stateInput: boolean; closingPulls: boolean };
  /** The login that writes. */
  viewer: string;
  now: number;
  room: Room;
  spending: Spending | undefined;
  /** What else the first tracking issue must record for later runs. */
  ledger: Pick<Marker, "apps" | "strangers">;
}

export const wasAsked = (
  { asked }: State,
  { id }: IssueRef,
  kind: IssueEdit["kind"],
  subject?: string,
): boolean =>
  asked.some(
    (edit) => edit.issue.id === id && edit.kind === kind && (subject ?? edit.subject) === edit.subject,
  );

/** A write to the issues. Labels to apply go by name, since an earlier change may have to make them. */
export type Change =
  | Exclude<Write, { kind: "create" | "label" }>
  | (Omit<Write & { kind: "create" }, "labels"> & { labels: LabelSpec[] })
  | { kind: "label"; issue: IssueRef; labels: LabelSpec[] };

/** Room for so many writes of any kind. */
export const roomFor = (writes: number): Room => ({
  updates: writes,
  backlog: writes,
  backlogThisHour: writes,
  tracking: writes,
});
