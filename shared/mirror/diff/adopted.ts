import type { Closure, IssueRef } from "../../github/issues.ts";
import { ADOPTED } from "../../render/labels.ts";
import type { Marker } from "../../render/marker.ts";
import { MOVED_NOTE } from "../../render/notices.ts";
import { diffLabels } from "./labels.ts";
import { madeLink } from "./links.ts";
import type { Mirror } from "./mirror.ts";
import { type Change, type OurIssue, ourIssue } from "./state.ts";
import { sameText, withTypedTextKept } from "./typed-text.ts";

// An adopted issue's title and body are its author's. Our marker and section are in a comment.

type CommentChange = Extract<Change, { kind: "edit-comment" | "delete-comment" }>;

/** GitHub ignores a new reason for an issue that is closed already, so that takes a reopening first. */
function nextState(issue: OurIssue, wanted: Closure | undefined): Closure | "open" | undefined {
  if (wanted === (issue.closure === "duplicate" ? "not_planned" : issue.closure)) return undefined;
  return issue.closure ? "open" : wanted;
}

/** What an adopted issue's marker has beyond any step's. */
export function adoptionRecord(
  mirror: Mirror,
  issue: OurIssue,
  closure: Closure | undefined,
): Partial<Marker> {
  const { adoption, marker, parent, blockedBy } = issue;
  if (!adoption) return {};
  const above = parent && mirror.issues.get(parent.number);
  const theirs = [...blockedBy, ...(parent && (!above || above.adoption) ? [parent] : [])];
  return {
    stateChanges: nextState(issue, closure) ? adoption.stateChanges : marker.stateChanges,
    had: marker.had ?? theirs.map(({ number }) => number),
  };
}

/**
 * The comment and the state take a write each. The comment goes first, and counts the issue's closings
 * and reopenings so far, so that the next run can tell whether the second write landed.
 */
export function diffAdopted(
  issue: OurIssue,
  body: (closed: boolean) => string,
  closure: Closure | undefined,
): Change[] {
  const state = nextState(issue, closure);
  const text = body(closure !== undefined && state !== "open");
  const changes: Change[] = deleteComments(issue, issue.adoption?.twins);
  if (!sameText(text, issue.body))
    changes.push({ kind: "section", issue, comment: issue.adoption?.comment, body: text });
  if (state)
    changes.push(
      state === "open" ? { kind: "update", issue, state } : { kind: "close", issue, closure: state },
    );
  return changes;
}

const deleteComments = (issue: OurIssue, ids: string[] = []): CommentChange[] =>
  ids.map((comment) => ({ kind: "delete-comment", issue, comment }));

/**
 * The links and parents by which we tied adopted issues to those that are leaving the mirror, and
 * so may drop out of sight. Steps that stay see to their own links.
 */
export function untie(mirror: Mirror): Change[] {
  const { issues, leftovers } = mirror;
  const isNew = ({ marker }: OurIssue, { number }: IssueRef): boolean => !marker.had?.includes(number);
  const unlinks = leftovers.flatMap(({ issue }) =>
    issue.blockedBy
      .filter((blocker) => issue.adoption || issues.get(blocker.number)?.adoption)
      .filter((blocker) => isNew(issue, blocker) && madeLink(mirror, issue, blocker))
      .map((blocker): Change => ({ kind: "unlink", issue, blocker })),
  );
  const released = new Set(leftovers.flatMap(({ issue }) => (issue.adoption ? issue : [])));
  const detaches = [...issues.values()].flatMap((issue): Change[] => {
    const parent = ourIssue(mirror, issue.parent);
    if (!parent || !(released.has(issue) || released.has(parent)) || !isNew(issue, parent)) return [];
    // Without our comment, nothing tells that an adopted parent was ours to give.
    return parent.adoption && issue.adoption && !issue.marker.had ? [] : [{ kind: "detach", issue, parent }];
  });
  return [...unlinks, ...detaches];
}

const isRemoval = ({ kind }: Change): boolean => kind === "unlabel";

/** Leaves the issue open or closed as it is. Our label goes last, since that is how it is found. */
export function letGo(mirror: Mirror, issue: OurIssue): Change[] {
  // Only our comment tells the labels that came from the step from the issue's own.
  const fromStep = issue.marker.labels ? diffLabels(mirror, issue, [ADOPTED]).filter(isRemoval) : [];
  return fromStep.length > 0 ? fromStep : [...removeSection(issue), ...diffLabels(mirror, issue, [])];
}

/** Deletes our comment, or leaves only what people have typed in it. */
export function removeSection(issue: OurIssue): CommentChange[] {
  const { comment, twins } = issue.adoption ?? {};
  const typed = withTypedTextKept(issue.parts).after.replaceAll(MOVED_NOTE, "").trim();
  const ours: CommentChange[] =
    comment && typed
      ? [{ kind: "edit-comment", issue, comment, body: typed }]
      : deleteComments(issue, comment ? [comment] : []);
  return [...deleteComments(issue, twins), ...ours];
}
