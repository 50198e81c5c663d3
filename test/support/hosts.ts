import { deepStrictEqual, ok } from "node:assert";
import { execFile } from "node:child_process";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { parse } from "yaml";
import { startStandIn } from "../stand-in/index.ts";
import { runAction } from "./action.ts";
import { startApp } from "./app.ts";
import { filesFor } from "./outputs.ts";

export const HOSTS = ["App", "Action", "CLI"];

/** Pushes a plan, has one built host mirror it, and checks the issues against the file. Then every host must find nothing to do. */
export async function checkMirror(host, name, text, build) {
  const github = await startStandIn({ files: { "README.md": "Shop\n" } });
  const cli = join(build, "dist/stepsync.cjs");
  const app = await startApp(github, { cli });
  const run = {
    async App() {
      await github.webhooks.deliver(github.webhooks.last("push"), app.webhookUrl);
      await app.idle();
    },
    async Action() {
      const { code, log } = await runAction(github, github.webhooks.last("push"), {
        bundle: join(build, "action/dist/index.cjs"),
      });
      deepStrictEqual(code, 0, log);
    },
    CLI: () =>
      promisify(execFile)(process.execPath, [cli, "sync", "--repo", "acme/shop"], {
        cwd: tmpdir(),
        env: { ...github.env, GITHUB_TOKEN: "write-maintainer" },
      }),
  };
  try {
    await app.idle();
    github.webhooks.url = undefined;
    const { steps } = parse(text);
    github.repo.as("write-maintainer").push({
      [`.claude/projects/${name}`]: text,
      ...filesFor(steps.filter(({ status }) => status === "done")),
    });
    await run[host]();
    deepStrictEqual(describe(github.repo), expected(steps));

    for (const next of HOSTS) {
      github.clearLogs();
      await run[next]();
      // The App's first sight of a push earns a check run, whoever made the issues.
      const writes = github.writes.filter((write) => host === "App" || write.name !== "checks/create");
      const reads = github.requests.filter(
        ({ isWrite, path }) => !isWrite && !path.includes("access_tokens"),
      );
      deepStrictEqual(writes, [], `${next} wrote after ${host}`);
      ok(reads.length <= 2, `${next} made ${reads.length} requests after ${host}`);
    }
  } finally {
    await app.stop();
    await github.close();
  }
}

function describe(repo) {
  const [tracking, ...others] = repo.issues();
  deepStrictEqual(tracking.subIssues.length, others.length);
  return tracking.subIssues.map(repo.issue).map(({ title, state, labels, blockedBy, comments }) => ({
    title,
    state,
    labels: labels.filter((label) => !label.startsWith("plan:")),
    blockedBy: blockedBy.map((number) => repo.issue(number).title).sort(),
    comments: comments.length,
  }));
}

const expected = (steps) =>
  steps.map(({ name, status, deps = [], checkpoint }) => {
    const blockers = steps.filter(({ id }) => deps.includes(id));
    const needs = blockers.filter((step) => step.status !== "done").map(({ id }) => `needs:${id}`);
    const state = status === "in_progress" ? "in-progress" : needs.length > 0 ? "blocked" : "ready";
    return {
      title: name,
      state: status === "done" ? "closed" : "open",
      labels: status === "done" ? [] : [...needs, `project:${state}`].sort(),
      blockedBy: blockers.map((step) => step.name).sort(),
      comments: checkpoint ? 1 : 0,
    };
  });
