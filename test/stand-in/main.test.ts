import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";

const command = ["--import", "tsx", "test/stand-in/main.ts"];

test("the command line serves the repository that it is given", async () => {
  const server = spawn(process.execPath, [...command, "--repo", "acme/depot", "--no-limits"]);
  onTestFinished(() => void server.kill());
  const [url] = /http:\S+/.exec(await once(server.stdout, "data"));

  const response = await fetch(`${url}/api/graphql`, {
    method: "POST",
    headers: { authorization: "token triage-helper" },
    body: JSON.stringify({ query: '{ repository(owner: "acme", name: "depot") { viewerPermission } }' }),
  });

  expect(await response.json()).toEqual({ data: { repository: { viewerPermission: "TRIAGE" } } });
});

test("a folder that is no git repository is a usage error", () => {
  const { status, stderr } = spawnSync(process.execPath, [...command, "--git", "/no/such/folder"], {
    encoding: "utf8",
  });
  expect([status, stderr.split("\n")[0]]).toEqual([2, "/no/such/folder is not a git repository."]);
});
