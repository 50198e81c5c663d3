import { fingerprint } from "../../plan/names.ts";
import { isClosed, type PlanView, type StepView } from "../../plan/state.ts";
import { issueTitle } from "../../render/step-issue.ts";
import { assigneeNamed, hadOwner, keyOfUser, ownerLogin } from "./assignees.ts";
import { blockersOf, isLinked, keyOf, peoplesLinks } from "./blockers.ts";
import { guestsOf } from "./guests.ts";
import type { Mirror } from "./mirror.ts";
import { proposedStep } from "./proposed.ts";
import type { Difference, IssueEdit, OurIssue } from "./state.ts";
import type { Node } from "./tree.ts";
import { notesOf, notesPrint } from "./typed-text.ts";
import { isUnknown } from "./wanted.ts";

/** An issue that 0.1.0 wrote last has no record to compare with, so nothing on it is an edit. */
export const editsOf = (mirror: Mirror): IssueEdit[] =>
  mirror.nodes.flatMap((node) => {
    const { step, issue } = node;
    if (!issue?.marker.title || issue.marker.retired) return [];
    if (!step) return [...planEdits(mirror, node, issue)];
    return isUnknown(step, issue) ? [] : stepEdits(mirror, step, issue);
  });

/** Another tool's file takes no owners, dependencies or issues, so what people do about those is their own. */
const takesAll = ({ file }: PlanView): boolean => !file.takes;

function* planEdits(mirror: Mirror, node: Node, issue: OurIssue): Generator<IssueEdit> {
  if (isRetitled(issue, node.title))
    yield { kind: "heading", subject: issue.title, issue, path: node.plan.path };
  for (const { id, number } of takesAll(node.plan) ? guestsOf(mirror, node) : [])
    if (!issue.marker.guests?.includes(number)) yield { kind: "attach", subject: id, issue, number };
}

function stepEdits(mirror: Mirror, accepted: StepView, issue: OurIssue): IssueEdit[] {
  const step = proposedStep(mirror, accepted);
  const differences = [
    // An adopted issue's author may be a stranger.
    ...(issue.adoption ? [] : editedText(step, issue)),
    ...(takesAll(step.plan)
      ? [...editedOwner(accepted, issue), ...editedLinks(mirror, accepted, issue)]
      : []),
  ];
  return differences.map((difference) => ({ ...difference, issue, step }));
}

const isRetitled = ({ title, marker }: OurIssue, name: string): boolean =>
  fingerprint(title) !== marker.title && issueTitle(title) !== issueTitle(name);

function* editedText(step: StepView, issue: OurIssue): Generator<Difference> {
  const { title, marker, parts } = issue;
  if (isRetitled(issue, step.name)) yield { kind: "title", subject: title };
  const notes = notesOf(parts.content);
  if (notes && marker.text && ![marker.text, notesPrint(step.notes)].includes(notes.print))
    yield { kind: "notes", subject: notes.text, cut: notes.cut };
}

function* editedOwner(step: StepView, issue: OurIssue): Generator<Difference> {
  const { marker, assignees } = issue;
  // If the plan has a new owner too, they are assigned beside whoever a person has chosen.
  if (isClosed(step) || marker.owner !== ownerLogin(step) || assigneeNamed(issue, marker.owner)) return;
  const newcomer = assignees.find((user) => !marker.assignees?.includes(keyOfUser(user)))?.login;
  if (hadOwner(marker)) yield { kind: "unassign", subject: marker.owner ?? "", owner: newcomer ?? "" };
  else if (newcomer) yield { kind: "assign", subject: newcomer, owner: newcomer };
}

function* editedLinks(mirror: Mirror, step: StepView, issue: OurIssue): Generator<Difference> {
  for (const link of peoplesLinks(mirror, step, issue)) {
    if (!issue.marker.blockers?.includes(link.issue.number))
      yield { kind: "link", subject: link.issue.id, blocker: link.step };
  }
  for (const node of blockersOf(mirror, step)) {
    const { step: blocker, issue: other } = node;
    if (blocker && other && issue.marker.links?.includes(keyOf(node)) && !isLinked(issue, other))
      yield { kind: "unlink", subject: other.id, blocker };
  }
}
