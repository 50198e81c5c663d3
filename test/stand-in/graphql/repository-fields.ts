import { timestamp } from "../clock.ts";
import { findRef, resolveRevision } from "../git/history.ts";
import { findEntry } from "../git/trees.ts";
import { effectiveRole } from "../model/access.ts";
import { fullName, repoPage } from "../model/addresses.ts";
import { findCommit, treeOf } from "../model/commits.ts";
import { assignable } from "../model/issue-rules.ts";
import { findLabel } from "../model/labels.ts";
import { found } from "../model/refusal.ts";
import { ifReadable, isTooNew, onlyReadable } from "../model/replicas.ts";
import { findRepo } from "../model/repositories.ts";
import type { Account, Caller, Issue, Label, Repo } from "../model/types.ts";
import { accountPage, slugOf } from "../shapes/accounts.ts";
import { connection, directed } from "./connections.ts";
import { issueConnection, labelConnection, milestonesOf, pullConnection } from "./listings.ts";
import { entityFields, gitNode, lookUp, type Resolvers, refNode, rejectOthers } from "./resolvers.ts";

const Query: Resolvers<unknown> = {
  viewer: (_, __, { account }) => account,
  node: (_, { id }, caller) => lookUp(caller, id),
  // Each item that is an error becomes a null with its own entry in `errors`.
  nodes: (_, { ids }, caller) =>
    ids.map((id: string) => {
      try {
        return lookUp(caller, id);
      } catch (error) {
        return error;
      }
    }),
  repository: (_, { owner, name }, caller) => findRepo(caller, `${owner}/${name}`),
  user(_, { login }, { world }) {
    const account = world.accounts.get(login.toLowerCase());
    return found(
      account?.kind === "User" ? account : null,
      `Could not resolve to a User with the login of '${login}'.`,
    );
  },
  rateLimit(_, __, { meter, cost, nodeCount }) {
    const status = meter.status("graphql");
    return { ...status, cost, nodeCount, resetAt: timestamp(status.reset * 1000) };
  },
};

/** A bot keeps its `[bot]` as the viewer, whose type is User, and loses it as an author. */
const User: Resolvers<Account> = {
  ...entityFields,
  login: ({ login }) => login,
  url: (account, _, { world }) => accountPage(world, account),
};

function numbered(caller: Caller, repo: Repo, number: number, what: string, kind?: Issue["kind"]): Issue {
  const issue = ifReadable(caller, repo.issues.get(number));
  const isVisible = issue && (kind ?? issue.kind) === issue.kind && (issue.pull || repo.settings.hasIssues);
  return found(isVisible ? issue : null, `Could not resolve to ${what} with the number of ${number}.`);
}

const Repository: Resolvers<Repo> = {
  ...entityFields,
  name: ({ name }) => name,
  owner: ({ owner }) => owner,
  nameWithOwner: fullName,
  url: (repo, _, { world }) => repoPage(world, repo),
  isArchived: ({ settings }) => settings.archived,
  isPrivate: ({ settings }) => settings.private,
  hasIssuesEnabled: ({ settings }) => settings.hasIssues,
  autoMergeAllowed: ({ settings }) => settings.allowAutoMerge,
  deleteBranchOnMerge: ({ settings }) => settings.deleteBranchOnMerge,
  mergeCommitAllowed: () => true,
  squashMergeAllowed: () => true,
  rebaseMergeAllowed: () => true,
  isFork: ({ parent }) => parent !== undefined,
  isEmpty: ({ git }) => git.refs.size === 0,
  parent: ({ parent }) => parent,
  viewerPermission: (repo, _, { via, account }) =>
    via === "user" ? effectiveRole(repo, account).toUpperCase() : null,
  defaultBranchRef: (repo) => refNode(repo, `refs/heads/${repo.defaultBranch}`),
  ref: (repo, { qualifiedName }) => refNode(repo, findRef(repo.git, qualifiedName)),
  refs(repo, { refPrefix, query, direction, orderBy, ...page }) {
    rejectOthers("Repository.refs", { "ordering by date": orderBy?.field === "TAG_COMMIT_DATE" });
    found(refPrefix.endsWith("/") || null, "refPrefix must end with a /");
    const names = [...repo.git.refs.keys()]
      .filter((name) => name.startsWith(refPrefix) && name.slice(refPrefix.length).includes(query ?? ""))
      .sort();
    const refs = names.map((name) => ({ ...refNode(repo, name), prefix: refPrefix }));
    return connection(directed(refs, orderBy ?? { direction }), page);
  },
  object(repo, { oid, expression }, caller) {
    if (isTooNew(caller, (expression ?? oid ?? "").split(/[:~^]/)[0])) return null;
    if (!expression) return gitNode(repo, oid);
    const [, revision = "", path] = /^([^:]*)(?::(.*))?$/s.exec(expression) ?? [];
    if (path === undefined) return gitNode(repo, resolveRevision(repo.git, revision, repo.defaultBranch));
    const tree = treeOf(repo, findCommit(repo, revision));
    const entry = tree === undefined ? undefined : findEntry(repo.git, tree, path);
    return gitNode(repo, entry?.oid, entry?.path);
  },
  assignableUsers(repo, { query, ...page }, { world }) {
    const found = [...world.accounts].filter(([login]) => login.includes((query ?? "").toLowerCase()));
    return connection(
      found.flatMap(([, account]) => assignable(repo, [account])),
      page,
    );
  },
  label: (repo, { name }, caller) => ifReadable(caller, findLabel(repo, name)),
  labels: (repo, args, caller) => labelConnection(onlyReadable(caller, repo.labels.values()), args),
  milestones(repo, { states, query, orderBy, ...page }, caller) {
    rejectOthers("Repository.milestones", { states, query, orderBy });
    return connection(milestonesOf(caller, repo), page);
  },
  milestone: (repo, { number }, caller) => milestonesOf(caller, repo)[number - 1],
  issue: (repo, { number }, caller) => numbered(caller, repo, number, "an Issue", "Issue"),
  pullRequest: (repo, { number }, caller) => numbered(caller, repo, number, "a PullRequest", "PullRequest"),
  issueOrPullRequest: (repo, { number }, caller) =>
    numbered(caller, repo, number, "an issue or pull request"),
  issues: (repo, args, caller) => issueConnection(caller, repo, args),
  pullRequests: (repo, args, caller) => pullConnection(caller, repo, args),
};

const LabelFields: Resolvers<Label> = {
  ...entityFields,
  name: ({ name }) => name,
  color: ({ color }) => color,
  description: ({ description }) => description,
  updatedAt: ({ updatedAt }) => timestamp(updatedAt),
  repository: ({ repo }) => repo,
  url: ({ repo, name }, _, { world }) => `${repoPage(world, repo)}/labels/${encodeURIComponent(name)}`,
  issues: (label, args, caller) => issueConnection(caller, label.repo, args, label),
  pullRequests: (label, args, caller) => pullConnection(caller, label.repo, args, label),
};

const Bot: Resolvers<Account> = { ...User, login: ({ login }) => slugOf(login) };

export const repositoryTypes = { Query, Repository, Label: LabelFields, User, Organization: User, Bot };
