import { readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { freePort, register, until } from "../support/app.ts";
import { CLI, runProcess, scratchFolder } from "../support/project.ts";
import { hosted, planned, running } from "./support.ts";

/** Runs `serve` in a folder until it answers. */
async function serveIn(cwd, port, env) {
  const running = runProcess([CLI, "serve"], { cwd, env: { HOST: "127.0.0.1", PORT: String(port), ...env } });
  onTestFinished(() => void running.child.kill("SIGKILL"));
  await until(() => fetch(`http://127.0.0.1:${port}/ping`).catch(() => running.child.exitCode !== null));
  return {
    stop() {
      running.child.kill();
      return running;
    },
  };
}

test.each([
  [{ WEBHOOK_SECRET: "" }, 2, "WEBHOOK_SECRET is not set"],
  [{ WEBHOOK_SECRET: "development" }, 2, "WEBHOOK_SECRET is Probot's default"],
  [{ PRIVATE_KEY: "hunter2" }, 2, "private key could not be read"],
  [{ APP_ID: "" }, 2, "APP_ID is not set"],
  [{ APP_ID: "", PRIVATE_KEY: "", NODE_ENV: "production" }, 2, "APP_ID is not set"],
  [
    { CONCURRENCY: "many", REDIS_URL: "hunter2" },
    2,
    /REDIS_URL must be an address.*\nCONCURRENCY must be a whole/,
  ],
  [{ APP_ID: "987654" }, 1, "Check that APP_ID and the private key are those of one App"],
])("it does not serve with %j", async (env, code, message) => {
  const { github } = await hosted();
  const result = await runProcess([CLI, "serve"], {
    cwd: scratchFolder(),
    env: { ...register(github), ...env },
  });

  expect(result.code).toBe(code);
  expect(result.err).toMatch(message);
  expect(result.out + result.err).not.toContain("hunter2");
});

test.each([
  ["serving", {}],
  ["registering", { APP_ID: "", PRIVATE_KEY: "" }],
])("a port that is taken is named in one line, with the fix, before %s", async (_, more) => {
  const { github } = await hosted();
  const env = { ...register(github), HOST: "127.0.0.1", PORT: new URL(github.url).port, ...more };
  const { code, out, err } = await runProcess([CLI, "serve"], { cwd: scratchFolder(), env });

  expect([code, out, github.requests]).toEqual([1, "", []]);
  expect(err).toMatch(new RegExp(`^Port ${env.PORT} is already in use.* set PORT to another.\\n$`));
});

test("with no App, it registers one from any folder, and then serves with what it saved", async () => {
  const { github, steps } = await hosted();
  const { APP_ID, PRIVATE_KEY, WEBHOOK_SECRET } = register(github);
  const conversions = createServer(({ url }, response) => {
    const app = {
      id: Number(APP_ID),
      pem: PRIVATE_KEY,
      webhook_secret: WEBHOOK_SECRET,
      html_url: "/apps/stepsync",
    };
    response.writeHead(url === "/api/v3/app-manifests/one-time/conversions" ? 201 : 404, {
      "content-type": "application/json",
    });
    response.end(JSON.stringify({ ...app, client_id: "client", client_secret: "unused" }));
  }).listen(await freePort(), "127.0.0.1");
  onTestFinished(() => void conversions.close());
  const [cwd, port] = [scratchFolder(), await freePort()];
  const hook = "https://stepsync.example.com/api/github/webhooks";
  writeFileSync(join(cwd, "app.yml"), "name: another-app\n");
  writeFileSync(join(cwd, ".env"), `\uFEFFWEBHOOK_URL=${hook}\r\n# Ours\r\nAPP_ID=\r\nLOG_FORMAT=json`);

  const setUp = await serveIn(cwd, port, {
    GHE_HOST: `127.0.0.1:${await until(() => conversions.address()?.port)}`,
    GHE_PROTOCOL: "http",
  });
  const page = await (await fetch(`http://127.0.0.1:${port}`)).text();
  expect(JSON.parse(/id="manifest" value='(.*)'/.exec(page)[1])).toMatchObject({
    ...parse(readFileSync("app.yml", "utf8")),
    public: false,
    url: "https://stepsync.example.com",
    hook_attributes: { url: hook },
  });
  const back = await fetch(`http://127.0.0.1:${port}/probot/setup?code=one-time`, { redirect: "manual" });
  expect(back.headers.get("location")).toBe("/apps/stepsync/installations/new");
  const { code, out } = await setUp.stop();
  expect(code).toBe(0);
  expect(out).not.toMatch(/one-time|smee|PRIVATE KEY/i);
  expect(readFileSync(join(cwd, ".env"), "utf8")).toContain("# Ours");
  expect(statSync(join(cwd, ".env")).mode & 0o077).toBe(0);

  await serveIn(cwd, port, github.env);
  await until(() => steps().length === 2);
  const delivery = github.webhooks.last("issues.opened");
  expect(await github.webhooks.deliver(delivery, `http://127.0.0.1:${port}/api/github/webhooks`)).toBe(200);
});

test("a wrong signature runs nothing, and the log holds no secret and nothing that a user wrote", async () => {
  const files = planned([{ id: "cart", name: "Marmalade" }]);
  const { github, app, maintainer, repliesTo } = await running(files, { env: { LOG_LEVEL: "trace" } });
  const comment = maintainer.comment(1, "/project add Marmalade jar");
  const event = github.webhooks.last("issue_comment");
  github.webhooks.drop(event);
  const { headers, body } = github.webhooks.sign(event);

  const altered = await fetch(`${app.webhookUrl}?Marmalade`, { method: "POST", headers, body: `${body} ` });
  await app.idle();
  expect(altered.status).toBe(400);
  expect(github.requests).toEqual([]);

  await github.webhooks.deliver(event);
  maintainer.push({ ".claude/projects/bad.yaml": "steps: [Marmalade" }, { branch: "marmalade" });
  await app.idle();
  expect(repliesTo(1, comment)).toHaveLength(1);
  expect(app.output()).toContain("signature does not match");
  expect(app.output()).not.toMatch(/marmalade|ghs_|sha256=|PRIVATE KEY|eyJ/i);
  expect(app.output()).not.toContain(github.webhooks.secret);
});

test("metrics count deliveries, runs and requests", async () => {
  const { github, app, maintainer } = await running({ "README.md": "" });
  maintainer.push({ "README.md": "Shop\n" });
  maintainer.openIssue({ title: "Typo" });
  await app.idle();
  const lines = (await (await fetch(`${app.url}/metrics`)).text()).split("\n");

  expect(lines).toEqual(
    expect.arrayContaining([
      'stepsync_webhooks_total{outcome="queued"} 1',
      'stepsync_webhooks_total{outcome="ignored"} 1',
      'stepsync_runs_total{kind="event",outcome="done"} 1',
      `stepsync_github_requests_total ${app.runs()[0].requests + github.requests.length}`,
      'stepsync_queue{state="waiting"} 0',
    ]),
  );
});
