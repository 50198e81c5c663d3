import { compare } from "../git/history.ts";
import { repoApi } from "../model/addresses.ts";
import { changesBetween } from "../model/commits.ts";
import type { Issue, Pull, Repo } from "../model/types.ts";
import type { World } from "../model/world.ts";
import { userJson } from "./accounts.ts";
import { describeChange } from "./git.ts";
import { issueApi, pullLinks, threadJson } from "./issues.ts";
import { repoJson } from "./repositories.ts";

export function pullChanges(repo: Repo, { baseOid, headOid }: Pull) {
  const { mergeBase, ahead } = compare(repo.git, baseOid, headOid);
  return { commits: ahead, files: changesBetween(repo, mergeBase, headOid) };
}

export function pullJson(world: World, issue: Issue, pull: Pull) {
  const links = pullLinks(world, issue);
  const api = repoApi(world, issue.repo);
  const urls = {
    issue: issueApi(world, issue),
    comments: `${issueApi(world, issue)}/comments`,
    commits: `${links.url}/commits`,
    statuses: `${api}/statuses/${pull.headOid}`,
    review_comments: `${links.url}/comments`,
    review_comment: `${api}/pulls/comments{/number}`,
  };
  const hrefs = Object.entries({ ...urls, self: links.url, html: links.html_url });
  const end = (repo: Repo, ref: string, sha: string) => ({
    label: `${repo.owner.login}:${ref}`,
    ref,
    sha,
    user: userJson(world, repo.owner),
    repo: repoJson(world, repo),
  });
  const { commits, files } = pullChanges(issue.repo, pull);
  const described = files.map((change) => describeChange(issue.repo, change));
  return {
    ...threadJson(world, issue),
    ...links,
    ...Object.fromEntries(Object.entries(urls).map(([name, url]) => [`${name}_url`, url])),
    _links: Object.fromEntries(hrefs.map(([name, href]) => [name, { href }])),
    head: end(pull.headRepo, pull.head, pull.headOid),
    base: end(issue.repo, pull.base, pull.baseOid),
    draft: pull.draft,
    merged: pull.merge !== undefined,
    merged_by: pull.merge ? userJson(world, pull.merge.by) : null,
    merge_commit_sha: pull.merge?.oid ?? null,
    auto_merge: pull.autoMerge
      ? {
          enabled_by: userJson(world, pull.autoMerge.by.account),
          merge_method: pull.autoMerge.method,
          commit_title: "",
          commit_message: "",
        }
      : null,
    commits: commits.length,
    changed_files: files.length,
    additions: described.reduce((sum, { additions }) => sum + additions, 0),
    deletions: described.reduce((sum, { deletions }) => sum + deletions, 0),
    ...{ mergeable: null, mergeable_state: "unknown", maintainer_can_modify: false },
    ...{ requested_reviewers: [], requested_teams: [], review_comments: 0 },
  };
}
