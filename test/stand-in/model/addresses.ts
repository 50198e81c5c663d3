import type { Comment, Issue, Repo } from "./types.ts";
import type { World } from "./world.ts";

export const fullName = (repo: Repo): string => `${repo.owner.login}/${repo.name}`;

export const repoPage = (world: World, repo: Repo): string => `${world.url}/${fullName(repo)}`;

export const repoApi = (world: World, repo: Repo): string => `${world.url}/repos/${fullName(repo)}`;

export const issuePage = (world: World, issue: Issue): string =>
  `${repoPage(world, issue.repo)}/${issue.pull ? "pull" : "issues"}/${issue.number}`;

export const commentPage = (world: World, comment: Comment): string =>
  `${issuePage(world, comment.issue)}#issuecomment-${comment.id}`;

export const commitPage = (world: World, repo: Repo, oid: string): string =>
  `${repoPage(world, repo)}/commit/${oid}`;

/** A ref's id holds only its name, so it also names a later ref of that name. */
export const gitNodeId = (prefix: "REF" | "C" | "T" | "B", repo: Repo, name: string): string =>
  `${prefix}_${Buffer.from(`${repo.id}:${name}`).toString("base64url")}`;

export function parseGitNodeId(
  world: World,
  id: string,
): { isRef: boolean; repo: Repo; name: string } | undefined {
  const [, prefix, encoded = ""] = /^(REF|C|T|B)_(.+)$/.exec(id) ?? [];
  const [repoId, name = ""] = Buffer.from(encoded, "base64url").toString().split(":");
  const repo = world.byId<Repo>("Repository", Number(repoId));
  return repo && { isRef: prefix === "REF", repo, name };
}
