import { spawnSync } from "node:child_process";
import { UsageError } from "../shared/commands/refusal.ts";
import { GitHub } from "../shared/github/client.ts";
import { git } from "./git.ts";
import type { Terminal } from "./terminal.ts";
import { findRoot } from "./work-tree.ts";

type Caller = Pick<Terminal, "cwd" | "env">;

/** `https://host/owner/name.git`, `ssh://git@host/owner/name` or `git@host:owner/name.git` */
const REMOTE =
  /^(?:[a-z+]+:\/\/(?:[^@/]+@)?([^/:]+)(?::\d+)?\/|[^@/]+@([^/:]+):\/?)([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/;

const apiHost = ({ env }: Caller): string =>
  new URL(env.GITHUB_API_URL || "https://api.github.com").host.replace(/^api\./, "");

/** `gh` is asked for the API's own host, so that one server's token never goes to another. */
export function findToken(caller: Caller): string | undefined {
  const { env } = caller;
  const fromGh = (): string | undefined =>
    spawnSync("gh", ["auth", "token", "--hostname", apiHost(caller)], {
      env,
      encoding: "utf8",
    }).stdout?.trim();
  return env.GITHUB_TOKEN || env.GH_TOKEN || fromGh() || undefined;
}

function findRepo({ cwd, env }: Caller, option: string | undefined): string {
  const given = option ?? env.GITHUB_REPOSITORY;
  if (given) {
    if (/^[\w.-]+\/[\w.-]+$/.test(given)) return given;
    throw new UsageError(`"${given}" is not a repository. Write it as OWNER/NAME.`);
  }
  const [, webHost, sshHost, repo] =
    REMOTE.exec(git(findRoot(cwd), "remote", "get-url", "origin") ?? "") ?? [];
  if (!repo)
    throw new UsageError("No origin remote names a repository on GitHub. Give one with --repo OWNER/NAME.");
  // A host without a dot is an alias in the user's SSH settings.
  const host = webHost ?? sshHost ?? "";
  if (!env.GITHUB_API_URL && host.includes(".") && !/(^|\.)github\.com($|-)/.test(host)) {
    throw new UsageError(
      `origin is on ${host}. Set GITHUB_API_URL to that server's API, or give --repo OWNER/NAME.`,
    );
  }
  return repo;
}

export const namesRepository = ({ cwd, env }: Caller, option: string | undefined): boolean =>
  Boolean(option || env.GITHUB_REPOSITORY || git(findRoot(cwd), "remote", "get-url", "origin"));

/** Throws a `UsageError` that gives the fix if there is no token or no repository. */
export function connect(caller: Caller, repoOption: string | undefined): GitHub {
  const repo = findRepo(caller, repoOption);
  const token = findToken(caller);
  if (!token)
    throw new UsageError("There is no GitHub token. Set GITHUB_TOKEN, or log in with `gh auth login`.");
  return new GitHub({
    repo,
    token,
    apiUrl: caller.env.GITHUB_API_URL,
    graphqlUrl: caller.env.GITHUB_GRAPHQL_URL,
  });
}
