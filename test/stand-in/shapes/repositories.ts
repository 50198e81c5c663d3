import { timestamp } from "../clock.ts";
import { fullName, repoApi, repoPage } from "../model/addresses.ts";
import type { Repo } from "../model/types.ts";
import type { World } from "../model/world.ts";
import { userJson } from "./accounts.ts";

const ownName =
  "contributors deployments downloads events forks hooks languages merges stargazers subscribers";

const linkPaths = Object.entries({
  ...Object.fromEntries(`${ownName} subscription tags teams`.split(" ").map((name) => [name, name])),
  archive: "{archive_format}{/ref}",
  assignees: "assignees{/user}",
  blobs: "git/blobs{/sha}",
  branches: "branches{/branch}",
  collaborators: "collaborators{/collaborator}",
  comments: "comments{/number}",
  commits: "commits{/sha}",
  compare: "compare/{base}...{head}",
  contents: "contents/{+path}",
  git_commits: "git/commits{/sha}",
  git_refs: "git/refs{/sha}",
  git_tags: "git/tags{/sha}",
  issue_comment: "issues/comments{/number}",
  issue_events: "issues/events{/number}",
  issues: "issues{/number}",
  keys: "keys{/key_id}",
  labels: "labels{/name}",
  milestones: "milestones{/number}",
  notifications: "notifications{?since,all,participating}",
  pulls: "pulls{/number}",
  releases: "releases{/id}",
  statuses: "statuses/{sha}",
  trees: "git/trees{/sha}",
});

export const briefRepoJson = (repo: Repo) => ({
  id: repo.id,
  node_id: repo.nodeId,
  name: repo.name,
  full_name: fullName(repo),
  private: repo.settings.private,
});

export function repoJson(world: World, repo: Repo) {
  const [url, page] = [repoApi(world, repo), repoPage(world, repo)];
  const open = [...repo.issues.values()].filter(({ state }) => state === "open").length;
  return {
    ...briefRepoJson(repo),
    ...Object.fromEntries(linkPaths.map(([name, path]) => [`${name}_url`, `${url}/${path}`])),
    owner: userJson(world, repo.owner),
    url,
    html_url: page,
    ...{ clone_url: `${page}.git`, git_url: `${page}.git`, ssh_url: `${page}.git`, svn_url: page },
    fork: repo.parent !== undefined,
    visibility: repo.settings.private ? "private" : "public",
    default_branch: repo.defaultBranch,
    archived: repo.settings.archived,
    has_issues: repo.settings.hasIssues,
    allow_auto_merge: repo.settings.allowAutoMerge,
    delete_branch_on_merge: repo.settings.deleteBranchOnMerge,
    open_issues: open,
    open_issues_count: open,
    created_at: timestamp(repo.createdAt),
    updated_at: timestamp(repo.createdAt),
    pushed_at: timestamp(repo.createdAt),
    ...{ description: null, homepage: null, language: null, license: null, mirror_url: null, topics: [] },
    ...{
      has_discussions: false,
      has_downloads: false,
      has_pages: false,
      has_projects: false,
      has_wiki: false,
    },
    ...{ disabled: false, size: 0, forks: 0, forks_count: 0, network_count: 0 },
    ...{ stargazers_count: 0, subscribers_count: 0, watchers: 0, watchers_count: 0 },
  };
}
