import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { startStandIn } from "../stand-in/index.ts";
import { runAction } from "./action.ts";
import { mirrorOf } from "./hub.ts";
import { project, scratchFolder } from "./project.ts";

/** A stand-in on a socket, for the hosts that run as processes of their own. */
export async function served(files = {}, options = {}) {
  const github = await startStandIn({ files: { "README.md": "Shop\n", ...files }, ...options });
  onTestFinished(async () => {
    await github.close();
    expect(github.complaints).toEqual([]);
    expect(github.brokenLimits).toEqual([]);
  });
  return {
    ...mirrorOf(github.repo),
    github,
    repo: github.repo,
    maintainer: github.repo.as("write-maintainer"),
    /** What points the CLI here. */
    env: { ...github.env, GITHUB_REPOSITORY: "acme/shop", GITHUB_TOKEN: "write-maintainer" },
    /** Runs the Action on the newest event of that name. */
    action: (event, how = {}) =>
      runAction(github, typeof event === "string" ? github.webhooks.last(event) : event, how),
  };
}

/** A served repository of these files whose main takes only pull requests, and a clone of it. */
export async function protectedWithClone(files) {
  const [origin, local] = [join(scratchFolder(), "origin.git"), project(files)];
  local.commit();
  local.git("init", "-q", "--bare", "-b", "main", origin);
  local.git("remote", "add", "origin", origin);
  local.git("push", "-q", "-u", "origin", "main");
  const shop = await served({}, { git: origin, files: undefined, openapi: false });
  shop.repo.protect("ruleset");
  return { shop, local, origin };
}
