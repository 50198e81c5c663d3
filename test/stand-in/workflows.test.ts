import { expect, test } from "vitest";
import { stringify } from "yaml";
import { client, setUp, shop } from "./client.ts";
import { disableIdleWorkflows, jobsFor } from "./workflows/jobs.ts";

const PATH = ".github/workflows/ci.yml";

function withWorkflow(on, job = {}) {
  const world = setUp({ files: { [PATH]: stringify({ on, jobs: { build: { steps: [], ...job } } }) } });
  /** The states of the jobs that the events since the last call make. */
  const states = () =>
    world.github.webhooks.take().flatMap((event) => jobsFor(world.repo, event).map(({ state }) => state));
  return { ...world, states };
}

test.each([
  [null, "a/b", "x", true],
  [{ branches: ["*"] }, "a/b", "x", false],
  [{ branches: ["**", "!a/**"] }, "a/b", "x", false],
  [{ branches: ["**", "!a/**", "a/b"] }, "a/b", "x", true],
  [{ branches: ["v[0-9]+.x"] }, "v12.x", "x", true],
  [{ "branches-ignore": ["a/*"] }, "a/b", "x", false],
  [{ tags: ["**"] }, "a", "x", false],
  [{ paths: ["**/*.md"] }, "a", "x.md", true],
  [{ paths: ["*.md"] }, "a", "docs/x.md", false],
  [{ "paths-ignore": ["docs/**"] }, "a", "docs/x.md", false],
])("with the filters %j, a push to %s of %s starts a job: %s", (push, branch, path, starts) => {
  const { maintainer, states } = withWorkflow({ push });
  maintainer.push({ [path]: "" }, { branch });
  expect(states()).toEqual(starts ? ["started"] : []);
});

test("a pull request runs for the default types, but not while it has a conflict", () => {
  const { maintainer, states } = withWorkflow("pull_request");
  maintainer.push({ x: "1" }, { branch: "topic" });
  maintainer.edit(maintainer.openPull({ head: "topic" }).number, { title: "new" });
  expect(states()).toEqual(["started"]);
  maintainer.push({ x: "2" });
  maintainer.push({ y: "" }, { branch: "topic" });
  expect(states()).toEqual([]);
});

test("a job's `if` sees the event", () => {
  const { maintainer, states } = withWorkflow(["issues"], {
    if: "contains(github.event.issue.title, 'YES')",
  });
  for (const title of ["yes", "no"]) maintainer.openIssue({ title });
  expect(states()).toEqual(["started", "skipped"]);
});

test("a workflow's token starts nothing but dispatches, and its pull requests wait for approval", async () => {
  const { github, repo, rest, states } = withWorkflow(["push", "pull_request", "repository_dispatch"]);
  repo.settings.workflowsMayOpenPullRequests = true;
  repo.as("actions").push({ x: "" }, { branch: "topic" });
  repo.as("actions").openPull({ head: "topic" });
  await rest.repos.createDispatchEvent({ ...shop, event_type: "ready", client_payload: { step: "a" } });

  expect(states()).toEqual(["waiting", "started"]);
  expect(github.webhooks.last("repository_dispatch.ready").payload.client_payload).toEqual({ step: "a" });
});

test("60 idle days disable the whole of a workflow that has a schedule", async () => {
  const { repo, rest, maintainer, states } = withWorkflow({ push: null, schedule: [{ cron: "0 0 * * *" }] });
  disableIdleWorkflows(repo);
  maintainer.push({ x: "" });

  expect(states()).toEqual([]);
  expect((await rest.actions.getWorkflow({ ...shop, workflow_id: "ci.yml" })).data.state).toBe(
    "disabled_inactivity",
  );
});

test("only an administrator sees whether workflows may open pull requests", async () => {
  const { github } = setUp();
  const ask = (token) =>
    client(github, token).rest.actions.getGithubActionsDefaultWorkflowPermissionsRepository(shop);
  expect((await ask("admin-owner")).data.can_approve_pull_request_reviews).toBe(false);
  await expect(ask("write-ana")).rejects.toMatchObject({ status: 403 });
});
