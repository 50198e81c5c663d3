import { type IssueQuery, type Listed, listIssues } from "../model/lists.ts";
import { isPull, pullState } from "../model/pull-state.ts";
import type { Caller, Label, Repo } from "../model/types.ts";
import { connection, directed, type Order, type PageArguments } from "./connections.ts";
import { type Arguments, rejectOthers } from "./resolvers.ts";

const sorts: Record<string, string> = { UPDATED_AT: "updated", COMMENTS: "comments" };

const ordering = (order?: Order | null): IssueQuery => ({
  sort: sorts[order?.field ?? ""],
  descending: order?.direction === "DESC",
});

/** Within one list of names any label will do. */
const labelGroups = (...groups: (string[] | null | undefined)[]) =>
  groups.filter((names) => Array.isArray(names));

function paged(listed: Listed[], page: PageArguments) {
  const issues = listed.map(({ issue }) => issue);
  return connection(issues, page, (index) => listed[index]?.rank ?? []);
}

export function issueConnection(
  caller: Caller,
  repo: Repo,
  args: Arguments,
  label?: Label,
  milestone?: string,
) {
  const { labels, states, since, createdBy, ...others } = args.filterBy ?? {};
  rejectOthers("filterBy", others);
  const listed = listIssues(caller, repo, {
    kind: "Issue",
    states: (args.states ?? states)?.map((state: string) => state.toLowerCase()),
    labels: labelGroups(label && [label.name], args.labels, labels),
    since,
    creator: createdBy,
    ...ordering(args.orderBy),
  });
  return paged(milestone ? listed.filter(({ issue }) => issue.milestone === milestone) : listed, args);
}

export const milestonesOf = (caller: Caller, repo: Repo) =>
  [...new Set([...repo.issues.values()].flatMap(({ milestone }) => milestone ?? []))].map((title, index) => ({
    number: index + 1,
    title,
    issues: (args: Arguments) => issueConnection(caller, repo, args, undefined, title),
  }));

export function pullConnection(caller: Caller, repo: Repo, args: Arguments, label?: Label) {
  const labels = labelGroups(label && [label.name], args.labels);
  const listed = listIssues(caller, repo, { kind: "PullRequest", labels, ...ordering(args.orderBy) }).filter(
    ({ issue }) =>
      isPull(issue) &&
      (args.states?.includes(pullState(issue).toUpperCase()) ?? true) &&
      (args.headRefName ?? issue.pull.head) === issue.pull.head &&
      (args.baseRefName ?? issue.pull.base) === issue.pull.base &&
      (args.headRepo ?? issue.pull.headRepo) === issue.pull.headRepo,
  );
  return paged(listed, args);
}

export function labelConnection(labels: Label[], { query, orderBy, ...page }: Arguments) {
  rejectOthers("labels", { "ordering by issue count": orderBy?.field === "ISSUE_COUNT" });
  const words = query?.toLowerCase();
  const matching = labels
    .filter(
      ({ name, description }) => !words || `${name}\n${description ?? ""}`.toLowerCase().includes(words),
    )
    .sort((a, b) => (orderBy?.field === "NAME" ? a.name.localeCompare(b.name, "en") : a.id - b.id));
  return connection(directed(matching, orderBy), page);
}
