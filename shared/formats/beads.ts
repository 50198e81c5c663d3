import { DEFAULT_DEPENDENCY_TYPE } from "../plan/model.ts";
import type { Problem } from "../plan/problem.ts";
import { unreadable } from "../plan/problem.ts";
import { type Fields, notesOf, statusOf, textOf, unreadKeys } from "./fields.ts";
import type { Json } from "./json.ts";
import { type Entry, type Input, notAPlan, type Reading } from "./reading.ts";

const NOTES = { description: "", design: "Design", acceptance_criteria: "Acceptance", notes: "Notes" };
const READ = ["_type", "id", "title", "status", "dependencies", "comments", "close_reason", "assignee"];
const GATING_TYPES = ["", "blocks", "conditional-blocks", "waits-for"];

export const isBeadsIssue = (record: Fields): boolean => "id" in record && "title" in record;

export function readBeads(input: Input, json: Json): Reading {
  const records = json.records(json.value);
  const all = records.filter(({ _type = "issue" }) => _type === "issue");
  if (all.length > 0 && !all.some(isBeadsIssue)) throw notAPlan(input);
  const issues = all.filter(({ status }) => textOf(status).toLowerCase() !== "tombstone");
  const problems: Problem[] = [];

  const entries = issues.map((issue): Entry => {
    const line = json.lineOf(issue);
    if (!issue.id && !issue.title)
      throw unreadable(input.path, line, 'This issue has no "id" and no "title".', "Add them, or remove it.");
    const status = statusOf(issue.status, { file: input.path, line }, problems);
    const links = json.records(issue.dependencies, issue).map((link) => ({
      id: textOf(link.depends_on_id),
      type: textOf(link.type).toLowerCase(),
    }));
    return {
      id: textOf(issue.id),
      name: textOf(issue.title),
      status: status === "blocked" ? "pending" : status,
      line,
      deps: links
        .filter(({ type }) => type !== "parent-child")
        .map(({ id, type }) => ({
          id,
          type: GATING_TYPES.includes(type) ? DEFAULT_DEPENDENCY_TYPE : "related",
        })),
      parent: links.find(({ type }) => type === "parent-child")?.id ?? "",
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
      ...(all.length < records.length ? ["records that are not issues"] : []),
      ...unreadKeys(issues, [...READ, ...Object.keys(NOTES)]),
    ],
    otherwise: "Use Beads, as in `bd close ID` or `bd update ID --status in_progress`.",
  };
}
