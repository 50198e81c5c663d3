import nock from "nock";
import { expect, onTestFinished, test } from "vitest";
import { createCheckRun, readCheckKey } from "../../shared/github/checks.ts";
import { GitHub } from "../../shared/github/client.ts";
import { DEFAULT_SETTINGS } from "../../shared/plan/settings.ts";
import { hub } from "../support/hub.ts";

nock.disableNetConnect();

const verdict = { key: "k1", passed: false, title: "1 problem", summary: "See below", problems: [] };

test("a check run is one request, with at most 50 annotations, and is not resent after a 502", async () => {
  onTestFinished(() => nock.restore());
  const apiUrl = "http://127.0.0.1:9";
  const problem = { severity: "error", file: "plan.yaml", line: 3, cause: "It is missing.", fix: "Add it." };
  const annotation = {
    path: "plan.yaml",
    start_line: 3,
    end_line: 3,
    annotation_level: "failure",
    message: "It is missing. Add it.",
  };
  const exchange = nock(apiUrl, { reqheaders: { authorization: "Bearer token" } })
    .post("/repos/acme/shop/check-runs", {
      name: "stepsync",
      head_sha: "abc",
      external_id: "stepsync k1",
      status: "completed",
      conclusion: "failure",
      output: { title: "1 problem", summary: "See below", annotations: Array(50).fill(annotation) },
    })
    .reply(502, { message: "Server Error" });
  const github = new GitHub({ repo: "acme/shop", token: "token", apiUrl });

  const run = { ...verdict, oid: "abc", problems: Array(60).fill(problem) };
  await expect(createCheckRun(github, run, DEFAULT_SETTINGS)).rejects.toMatchObject({ kind: "uncertain" });

  expect([exchange.isDone(), github.requests]).toEqual([true, 1]);
});

test("the last verdict is the App's own latest, whoever else uses its name", async () => {
  const { github, repo, client } = hub();
  const { url: apiUrl, fetch, clock, app } = github;
  const ours = new GitHub({
    repo: "acme/shop",
    token: repo.installationToken(),
    appId: app.id,
    apiUrl,
    fetch,
    clock,
  });
  const oid = repo.head();
  expect(await readCheckKey(ours, oid)).toBeUndefined();

  for (const [by, key] of [
    [ours, "k1"],
    [ours, "k2"],
    [client("actions"), "k3"],
  ])
    await createCheckRun(by, { ...verdict, oid, key }, DEFAULT_SETTINGS);

  expect(await readCheckKey(ours, oid)).toBe("k2");
});
