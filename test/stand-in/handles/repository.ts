import { ancestry, compare } from "../git/history.ts";
import { mergeTrees } from "../git/merge.ts";
import { entryType } from "../git/objects.ts";
import { readBlob } from "../git/store.ts";
import { findEntry, walkTree } from "../git/trees.ts";
import { fullName, repoPage } from "../model/addresses.ts";
import { changesBetween, findCommit, treeOf } from "../model/commits.ts";
import { protect } from "../model/protection.ts";
import { noticeOutsidePushes } from "../model/refs.ts";
import { install, renameDefaultBranch, renameRepo, uninstall } from "../model/repositories.ts";
import { authenticate, maintainerOf, mintToken } from "../model/tokens.ts";
import type { Protection, Repo, Role, Rules, WorkflowState } from "../model/types.ts";
import { workflowsAt } from "../model/workflows.ts";
import type { World } from "../model/world.ts";
import { textEffects } from "../text/references.ts";
import { person } from "./person.ts";
import { commitView, issueView } from "./views.ts";

/** A test's hold on one repository: to look at it, to change its settings, and to act in it. */
export function repository(world: World, repo: Repo) {
  const present = <Value>(value: Value | undefined, what: string): Value => {
    if (value === undefined) throw new Error(`${fullName(repo)} has no ${what}.`);
    return value;
  };
  const fresh = () => {
    noticeOutsidePushes(world, repo);
    return repo;
  };
  const head = (ref = repo.defaultBranch) => present(findCommit(fresh(), ref), `commit at ${ref}`);
  const treeAt = (ref?: string) => treeOf(repo, head(ref)) ?? "";
  const threads = (kind: string) =>
    [...fresh().issues.values()].filter((issue) => issue.kind === kind).map(issueView);

  return {
    id: repo.id,
    nodeId: repo.nodeId,
    owner: repo.owner.login,
    get name() {
      return repo.name;
    },
    get fullName() {
      return fullName(repo);
    },
    get url() {
      return repoPage(world, repo);
    },
    get defaultBranch() {
      return repo.defaultBranch;
    },
    get installationId() {
      return repo.installation?.id;
    },
    /** Assign to these to change them. */
    settings: repo.settings,

    /** Acts with a token, such as `write-maintainer`. */
    as: (token: string) => person(authenticate(world, token), repo),
    installationToken: () => mintToken(world, present(repo.installation, "installation")).token,
    install: () => install(maintainerOf(world), repo),
    uninstall: () => uninstall(maintainerOf(world), repo),
    /** Overrides, in this repository, the role in a person's token. */
    setRole: (login: string, role: Role) => void repo.roles.set(world.account(login), role),
    protect: (
      by: Protection["by"],
      { branch = repo.defaultBranch, ...rules }: Partial<Rules> & { branch?: string } = {},
    ) => protect(world, repo, branch, by, rules),
    setWorkflowState: (path: string, state: WorkflowState) => void repo.workflowStates.set(path, state),
    unprotect: (branch = repo.defaultBranch) => void repo.protections.delete(branch),
    rename: (name: string) => renameRepo(world, repo, name),
    renameDefaultBranch: (name: string) => renameDefaultBranch(world, repo, name),

    head,
    refs: () => Object.fromEntries(fresh().git.refs),
    file(path: string, ref?: string): string | undefined {
      const entry = findEntry(repo.git, treeAt(ref), path);
      return entry && readBlob(repo.git, entry.oid).toString();
    },
    paths: (ref?: string) =>
      [...walkTree(repo.git, treeAt(ref), true)]
        .filter((entry) => entryType(entry) === "blob")
        .map(({ path }) => path),
    /** Newest first. */
    commits: (ref?: string) => ancestry(repo.git, head(ref)).map((oid) => commitView(repo, oid)),
    /** Whether `ref` merges into `base` without a conflict. */
    mergeable: (ref: string, base?: string) => mergeTrees(repo.git, head(base), head(ref)) !== undefined,
    /** What `ref` has changed since it parted from `base`. */
    changedPaths: (ref: string, base?: string) =>
      changesBetween(repo, compare(repo.git, head(base), head(ref)).mergeBase, head(ref)).map(
        ({ path }) => path,
      ),
    workflows: (ref?: string) => workflowsAt(repo, head(ref)),
    mergeQueue: () => fresh().queue.map(({ request, group }) => ({ number: request.number, ...group })),
    /** An issue or a pull request. */
    issue: (number: number) => issueView(present(fresh().issues.get(number), `issue #${number}`)),
    issues: () => threads("Issue"),
    pulls: () => threads("PullRequest"),
    labels: () =>
      [...repo.labels.values()].map(({ name, color, description, nodeId }) => ({
        name,
        color,
        description,
        nodeId,
      })),
    checkRuns: () => repo.checkRuns.map(({ app, ...run }) => structuredClone({ ...run, app: app.login })),
    /** Every version of every body, comment and commit message, with what GitHub would make of it. */
    texts: () =>
      fresh().texts.map((published) => ({
        ...published,
        ...textEffects(published.text, published.source === "commit" ? "plain" : "markdown", fullName(repo)),
      })),
  };
}
