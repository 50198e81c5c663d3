import { cpSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import nock from "nock";
import { Probot } from "probot";
import { describe, expect, onTestFinished, test } from "vitest";
import stepsync from "../../app/index.ts";
import { createStandIn } from "../stand-in/index.ts";
import { freePort, register, until } from "../support/app.ts";
import { mirrorOf } from "../support/hub.ts";
import { BUILD, PLAN, runProcess, scratchFolder } from "../support/project.ts";
import { hosted, planned } from "./support.ts";

const API = "http://127.0.0.1:9";

/** A Probot as it comes, with retry and throttling on. nock answers for GitHub, from a stand-in. */
function setUp(
  credentials = (github) => ({ appId: github.app.id, privateKey: register(github).PRIVATE_KEY }),
) {
  nock.disableNetConnect();
  nock.enableNetConnect(/^127\.0\.0\.1:(?!9$)/);
  onTestFinished(() => nock.cleanAll());
  const github = createStandIn({ files: { "README.md": "Shop\n" }, limits: false, openapi: false });
  async function answer(path, sent) {
    const { method, headers } = this.req;
    const body = sent ? JSON.stringify(sent) : undefined;
    const reply = await github.fetch(github.url + path, { method, headers, body });
    return [reply.status, await reply.text(), Object.fromEntries(reply.headers)];
  }
  nock(API).persist().get(/./).reply(answer).post(/./).reply(answer);
  const probot = new Probot({ ...credentials(github), baseUrl: API, logLevel: "fatal" });
  const receive = (event) => {
    const { id, name, payload } = github.webhooks.last(event);
    return probot.receive({ id, name, payload });
  };
  const { repo } = github;
  return { ...mirrorOf(repo), github, repo, probot, receive, maintainer: repo.as("write-maintainer") };
}

describe("under Probot's `load` and `receive`", () => {
  test("a push is mirrored and a command is done by the time that `receive` resolves", async () => {
    const { github, probot, receive, maintainer, repo, step, repliesTo } = setUp();
    await probot.load(stepsync);
    expect(github.requests).toEqual([]);

    maintainer.push(planned());
    await receive("push");
    expect(repo.checkRuns()).toMatchObject([{ conclusion: "success" }]);
    const comment = maintainer.comment(step("cart").number, "/project complete");
    await receive("issue_comment");

    expect(step("cart").state).toBe("closed");
    expect(repliesTo(step("cart").number, comment)).toEqual([expect.stringContaining("Build pay")]);
  });

  test("another app gets the same events, and the two share one token", async () => {
    const { github, probot, receive, maintainer, repo, steps } = setUp();
    const greeter = (app) =>
      app.on("push", (context) => context.octokit.rest.issues.create(context.repo({ title: "Pushed" })));
    await probot.load([stepsync, greeter]);

    maintainer.push(planned());
    await receive("push");

    expect(steps()).toHaveLength(2);
    expect(repo.issues().map(({ title }) => title)).toContain("Pushed");
    expect(github.requests.filter(({ path }) => path.endsWith("/access_tokens"))).toHaveLength(1);
  });

  test("Probot's retry resends none of our writes", async () => {
    const { github, probot, receive, maintainer, repo } = setUp();
    await probot.load(stepsync);
    github.faults.next("lost-reply", { match: "createIssue", shape: "502" });

    maintainer.push(planned());
    await receive("push");

    expect(github.faults.struck).toHaveLength(1);
    expect(repo.issues()).toHaveLength(3);
  });

  test("it works with a fixed token, and when nobody awaits `load`", async () => {
    const { probot, receive, maintainer, steps } = setUp(() => ({ githubToken: "actions" }));
    void probot.load(stepsync);

    maintainer.push(planned());
    await receive("push");

    expect(steps()).toHaveLength(2);
  });
});

describe("the package under Probot's own commands", () => {
  const PROBOT = join(dirname(createRequire(import.meta.url).resolve("probot")), "../bin/probot.js");

  /** Runs `probot` in a project that has the package installed. */
  async function probotCli(github, argv, env = {}) {
    const cwd = scratchFolder();
    cpSync(BUILD, join(cwd, "node_modules/stepsync"), { recursive: true });
    writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
    writeFileSync(join(cwd, "index.js"), 'import stepsync from "stepsync";\nexport default stepsync;\n');
    const port = await freePort();
    const address = { HOST: "127.0.0.1", PORT: String(port), NODE_PATH: join(BUILD, "../..") };
    const api = { GHE_HOST: new URL(github.url).host, GHE_PROTOCOL: "http" };
    const running = runProcess([PROBOT, ...argv], {
      cwd,
      env: { ...register(github), ...address, ...api, ...env },
    });
    onTestFinished(() => void running.child.kill("SIGKILL"));
    return { running, url: `http://127.0.0.1:${port}/api/github/webhooks` };
  }

  test("`probot run stepsync` catches up, and takes webhooks", async () => {
    const { github, maintainer, repo, steps } = await hosted();
    const { url } = await probotCli(github, ["run", "stepsync"]);
    await until(() => steps().length === 2);

    maintainer.comment(1, "/project start cart");
    expect(await github.webhooks.deliver(github.webhooks.last("issue_comment"), url)).toBe(200);
    await until(() => repo.file(PLAN).includes("in_progress"));
  });

  test("`probot run` is refused with a secret that anyone could sign with", async () => {
    const { github } = await hosted();
    const { running } = await probotCli(github, ["run", "./index.js"], { WEBHOOK_SECRET: "development" });

    expect(await running).toMatchObject({
      code: 1,
      err: expect.stringContaining("WEBHOOK_SECRET is not set"),
    });
    expect(github.requests).toEqual([]);
  });

  test("`probot receive` does one event's job, and ends", async () => {
    const { github, maintainer, steps } = await hosted({ "README.md": "" });
    maintainer.push(planned());
    const payload = join(scratchFolder(), "push.json");
    writeFileSync(payload, JSON.stringify(github.webhooks.last("push").payload));

    const { running } = await probotCli(github, ["receive", "-e", "push", "-p", payload, "./index.js"]);

    expect((await running).code).toBe(0);
    expect(steps()).toHaveLength(2);
  });
});
