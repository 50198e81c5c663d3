import { spawn } from "node:child_process";
import { once } from "node:events";
import { describe, expect, onTestFinished, test } from "vitest";
import { freePort, register, until } from "../support/app.ts";
import { CLI, runProcess, scratchFolder } from "../support/project.ts";
import { addRepos, busyDay, deliverAll, killMidJob, tokensUsed } from "./fleet.ts";
import { hosted, planned, REDIS_URL } from "./support.ts";

describe.runIf(REDIS_URL)("replicas", () => {
  test("when one is killed in mid-job, the other finishes its work with nothing lost or doubled", async () => {
    const { github, clock, start } = await hosted({ "README.md": "" });
    const repos = addRepos(github, 6);
    const doomed = await start({ REDIS_URL });
    await doomed.idle();
    const tokens = tokensUsed(github);
    const survivor = await start({ REDIS_URL, CONCURRENCY: "1" });
    await survivor.idle();
    const { events, audit } = busyDay(github, repos);

    const killed = killMidJob(github, doomed, tokens);
    const deliveries = await deliverAll(github, events, [doomed, survivor], 200);
    await killed;
    await until(() => survivor.output().includes("Took over a turn"));
    expect(audit()).not.toEqual([]);
    clock.jump(120_000);
    // In each repository in turn, it waits ten seconds for any reply that the dead replica may have posted.
    await survivor.idle(180_000);

    expect(deliveries.filter(({ status }) => status !== 200)).toEqual([]);
    expect(audit()).toEqual([]);
  }, 300_000);

  test("they share an installation's budget of writes", async () => {
    const { github, start } = await hosted({ "README.md": "" }, { limits: {} });
    const repos = ["acme/a", "acme/b"].map((name) => github.addRepo(name));
    const plan = planned(Array.from({ length: 50 }, (_, index) => ({ id: `s${index}` })));
    const first = await start({ REDIS_URL });
    repos[0].as("write-maintainer").push(plan);
    await first.idle();
    await first.stop();
    // With no plan's marker to read the count from, only Redis can tell the next replica.
    repos[0].uninstall();

    const second = await start({ REDIS_URL });
    repos[1].as("write-maintainer").push(plan);
    await until(() => second.runs().some(({ outcome }) => outcome === "delayed"));

    expect(repos[1].issues().length).toBeLessThan(30);
    expect(github.brokenLimits).toEqual([]);
  });

  test("while Redis is away nothing is acknowledged, and work goes on when it is back", async () => {
    const port = await freePort();
    const dir = scratchFolder();
    async function startRedis() {
      const settings = { port, dir, bind: "127.0.0.1", requirepass: "hunter2", appendonly: "yes" };
      const server = spawn(
        "redis-server",
        Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]),
      );
      onTestFinished(() => void server.kill("SIGKILL"));
      let output = "";
      server.stdout.on("data", (text) => (output += text));
      await until(() => output.includes("Ready to accept"));
      return server;
    }
    const { github, start, maintainer, repliesTo } = await hosted();
    const env = { REDIS_URL: `redis://:hunter2@127.0.0.1:${port}`, LOG_LEVEL: "trace" };
    const refused = await runProcess([CLI, "serve"], { cwd: dir, env: { ...register(github), ...env } });
    expect([refused.code, refused.err]).toEqual([1, expect.stringContaining("Check REDIS_URL")]);

    const redis = await startRedis();
    const app = await start(env);
    await app.idle();
    redis.kill();
    await once(redis, "close");
    const comment = maintainer.comment(1, "/project status");
    await github.webhooks.settled();
    expect(github.webhooks.deliveries.at(-1).status).toBe(500);
    expect((await fetch(`${app.url}/healthz`)).status).toBe(503);

    await startRedis();
    await until(async () => (await github.webhooks.deliver(github.webhooks.last("issue_comment"))) === 200);
    await until(() => repliesTo(1, comment).length === 1);
    expect(app.output() + refused.out + refused.err).not.toContain("hunter2");
  });
});
