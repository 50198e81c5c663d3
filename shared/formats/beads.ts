import { DEFAULT_DEPENDENCY_TYPE, parsePriority, type Status } from "../plan/model.ts";
import type { Problem } from "../plan/problem.ts";
import { unreadable } from "../plan/problem.ts";
import { type Fields, labelsOf, notesOf, standingOf, textOf, unreadKeys } from "./fields.ts";
import type { Json } from "./json.ts";
import { type Entry, type Input, notAPlan, type Reading } from "./reading.ts";

const NOTES = { description: "", design: "Design", acceptance_criteria: "Acceptance", notes: "Notes" };
const READ = [
  ...["_type", "id", "title", "status", "dependencies", "comments", "close_reason", "assignee"],
  ...["priority", "labels", "defer_until", "pinned", "ephemeral"],
];
/** The statuses that Beads gives a meaning. It offers an issue with any other to nobody. */
const STATUSES = /^(|open|in.progress|hooked|blocked|deferred|closed)$/;
/** The types of issue that `bd ready` leaves out. */
const NOT_WORK = ["merge-request", "gate", "molecule", "message", "agent", "role", "rig"];

export const isBeadsIssue = (record: Fields): boolean => "id" in record && "title" in record;

const word = (value: unknown): string => textOf(value).toLowerCase();
const isOpen = ({ status }: Fields): boolean => !["closed", "pinned"].includes(word(status));

export function readBeads(input: Input, json: Json): Reading {
  const records = json.records(json.value);
  const lines = records.filter(({ _type = "issue" }) => _type === "issue");
  if (lines.length > 0 && !lines.some(isBeadsIssue)) throw notAPlan(input);
  const all = latestVersions(lines);
  const issues = all.filter(({ status }) => word(status) !== "tombstone");
  const problems: Problem[] = [];

  const linksOf = (issue: Fields): Fields[] => json.records(issue.dependencies, issue);
  const isToParent = ({ type }: Fields): boolean => word(type) === "parent-child";
  const parentOf = (issue: Fields): string => textOf(linksOf(issue).find(isToParent)?.depends_on_id);
  const pinned = new Set(
    issues.filter(({ status }) => word(status) === "pinned").map(({ id }) => textOf(id)),
  );
  const withOpenChild = new Set(issues.filter(isOpen).map(parentOf));
  const withClosedChild = new Set(issues.filter(({ status }) => word(status) === "closed").map(parentOf));

  function gates({ type, depends_on_id, metadata }: Fields): boolean {
    const id = textOf(depends_on_id);
    if (word(type) !== "waits-for")
      return /^(|blocks|conditional-blocks)$/.test(word(type)) && !pinned.has(id);
    return withOpenChild.has(id) && !(textOf(metadata).includes("any-children") && withClosedChild.has(id));
  }

  const entries = issues.map((issue): Entry => {
    const line = json.lineOf(issue);
    if (!issue.id && !issue.title)
      throw unreadable(input.path, line, 'This issue has no "id" and no "title".', "Add them, or remove it.");
    const id = textOf(issue.id);
    const standing = standingOf(issue.status, "Beads", STATUSES, { file: input.path, line }, problems);
    // A hold would pass to its children, and Beads does offer those.
    const reason = standing.status === "done" || withOpenChild.has(id) ? "" : whyNotWork(issue);
    return {
      id,
      name: textOf(issue.title),
      status: isPutOff(issue, standing.status) ? "deferred" : standing.status,
      hold: pinned.has(id) ? reason : standing.hold || reason,
      holdIfFree: standing.holdIfFree,
      line,
      deps: linksOf(issue)
        .filter((link) => !isToParent(link))
        .map((link) => ({
          id: textOf(link.depends_on_id),
          type: gates(link) ? DEFAULT_DEPENDENCY_TYPE : "related",
        })),
      parent: parentOf(issue),
      group: parentOf(issue),
      priority: parsePriority(textOf(issue.priority)) ?? "",
      labels: labelsOf(issue.labels),
      notes: notesOf(issue, NOTES),
      summary: textOf(issue.close_reason),
      // Beads' own `owner` is the e-mail address of whoever filed the issue.
      owner: textOf(issue.assignee),
      comments: json.records(issue.comments, issue).map(({ created_at, author, text }) => ({
        date: textOf(created_at),
        author: textOf(author),
        text: textOf(text),
      })),
    };
  });

  return {
    format: "beads",
    entries,
    problems,
    leftOut: () => [
      ...(issues.length < all.length ? ["deleted issues"] : []),
      ...(all.length < lines.length ? ["older versions of issues"] : []),
      ...(lines.length < records.length ? ["records that are not issues"] : []),
      ...unreadKeys(issues, [...READ, ...Object.keys(NOTES)]),
    ],
    otherwise: "Use Beads, as in `bd close ID` or `bd update ID --status in_progress`.",
  };
}

/** A merge can leave an issue on two lines. The later `updated_at` wins, or else the later line. */
function latestVersions(lines: Fields[]): Fields[] {
  const latest = new Map<unknown, Fields>();
  const updated = (issue: Fields | undefined): number => Date.parse(textOf(issue?.updated_at));
  for (const issue of lines) {
    const key = textOf(issue.id) || issue;
    if (!(updated(issue) < updated(latest.get(key)))) latest.set(key, issue);
  }
  return [...latest.values()];
}

const isPutOff = ({ defer_until }: Fields, status: Status): boolean =>
  status !== "done" && Date.parse(textOf(defer_until)) > Date.now();

function whyNotWork({ issue_type, pinned, ephemeral, wisp, status }: Fields): string {
  if (NOT_WORK.includes(word(issue_type))) return `Beads offers no ${word(issue_type)} as work`;
  if (pinned === true || word(status) === "pinned") return "Pinned in Beads";
  return ephemeral === true || wisp === true ? "Ephemeral in Beads" : "";
}
