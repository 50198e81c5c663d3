import { describe, expect, test } from "vitest";
import { until } from "../support/app.ts";
import { mirrorOf } from "../support/hub.ts";
import { planText } from "../support/project.ts";
import { hosted, planned, QUEUES, running } from "./support.ts";

const many = (length) => planned(Array.from({ length }, (_, index) => ({ id: `s${index + 1}` })));

describe.each(QUEUES)("with the queue in $where", ({ env }) => {
  const SHAPES = ["403-retry-after", "200"];
  test.each(SHAPES)(
    "one installation's limit (%s) holds its other repositories, and no worker",
    async (shape) => {
      const { github, maintainer, tracking, repliesTo, start } = await hosted();
      const [sibling, other] = ["acme/blog", "globex/shop"].map((name) =>
        github.addRepo(name, { files: planned() }),
      );
      const app = await start({ ...env, CONCURRENCY: "1" });
      await app.idle();
      github.faults.blockMs = 600_000;
      github.faults.next("secondary-limit", { shape, match: ({ path }) => path === "/graphql" });

      const held = maintainer.comment(tracking().number, "/project status");
      await until(() => app.runs().some(({ outcome }) => outcome === "delayed"));
      github.clearLogs();
      sibling.as("write-maintainer").comment(1, "/project status");
      const comment = other.as("write-maintainer").comment(1, "/project status");
      await until(() => mirrorOf(other).repliesTo(1, comment).length > 0);

      expect(repliesTo(tracking().number, held)).toEqual([]);
      expect(github.requests.filter(({ query }) => query?.includes('"acme"'))).toEqual([]);
      expect((await app.load()).delayed).toBe(2);
    },
  );

  test("a secondary limit after 20 issues is waited out in the queue, and leaves no twin", async () => {
    const { github, app, clock, maintainer, steps } = await running({ "README.md": "" }, { env });
    // It must outlast the seconds for which a run keeps the lease after making issues.
    github.faults.blockMs = 12_000;
    github.faults.next("secondary-limit", { shape: "403-retry-after", match: () => steps().length >= 20 });

    maintainer.push({ ...many(60), ".github/stepsync.yml": "writes_per_minute: 1000\n" });
    await until(() => app.runs().some(({ outcome }) => outcome === "delayed"));
    // The limit also refused the removal of the lease.
    clock.jump(120_000);
    await app.idle();

    expect(
      steps()
        .map(({ title }) => title)
        .sort(),
    ).toEqual(Array.from({ length: 60 }, (_, index) => `Build s${index + 1}`).sort());
    // The batch, the lease's removal and the check run, all in the first run.
    expect(github.requests.filter(({ status }) => status === 403).length).toBeLessThanOrEqual(3);
  });

  test("a command does not wait for its repository's delayed bulk work", async () => {
    const settings = { ".github/stepsync.yml": "writes_per_minute: 1000\nwrites_per_hour: 200\n" };
    const { maintainer, tracking, repliesTo, steps, start } = await hosted({ ...many(400), ...settings });
    const app = await start(env);
    const { until: resumeAt } = await until(() => app.runs().find(({ outcome }) => outcome === "delayed"));
    expect(Date.parse(resumeAt)).toBeGreaterThan(Date.now() + 50 * 60_000);

    const comment = maintainer.comment(tracking().number, "/project start 1");
    const reply = await until(() => repliesTo(tracking().number, comment)[0]);

    expect(reply).toContain("Build s1");
    expect(steps().length).toBeLessThan(400);
  });
});

test("repositories that are pushed together stay within their installation's limits", async () => {
  const { github, start } = await hosted({ "README.md": "" }, { limits: {}, latencyMs: 20 });
  const repos = Array.from({ length: 8 }, (_, index) => github.addRepo(`acme/r${index}`));
  const app = await start();
  await app.idle();

  for (const repo of repos) repo.as("write-maintainer").push(many(30));
  await until(
    () =>
      new Set(
        app
          .runs()
          .filter(({ outcome }) => outcome === "delayed")
          .map(({ repository }) => repository),
      ).size === repos.length,
  );

  expect(github.writes.length).toBeGreaterThan(50);
  expect(github.brokenLimits).toEqual([]);
});

test("check runs wait for the budget too", async () => {
  const { github, app, maintainer, repo } = await running(many(52), { limits: {} });
  const branches = Array.from({ length: 25 }, (_, index) => `topic-${index}`);

  for (const branch of branches)
    maintainer.push({ ".claude/projects/blog.yaml": planText([{ id: branch }]) }, { branch });
  await until(() => app.runs().some(({ outcome }) => outcome === "delayed"));

  expect(repo.checkRuns().length).toBeGreaterThan(0);
  expect(repo.checkRuns().length).toBeLessThan(branches.length);
  expect(github.brokenLimits).toEqual([]);
});

test("a catch-up leaves the last of the hour's requests to events", async () => {
  const { github, maintainer, repliesTo, start } = await hosted(planned(), {
    limits: { installationPerHour: 200 },
  });
  const first = await start();
  await first.idle();
  await first.stop();
  const graphql = () =>
    fetch(`${github.url}/graphql`, {
      method: "POST",
      headers: { authorization: `Bearer ${github.repo.installationToken()}` },
      body: JSON.stringify({ query: "{ viewer { login } }" }),
    });
  while (Number((await graphql()).headers.get("x-ratelimit-remaining")) > 49);
  github.addRepo("acme/blog", { files: planned() });

  const app = await start();
  await until(() => app.runs().length > 0);
  const comment = maintainer.comment(1, "/project status");
  await until(() => repliesTo(1, comment).length > 0 && app.runs().length > 1);

  expect(app.runs().map(({ repository, kind }) => `${repository} ${kind}`)).toEqual([
    "acme/shop catch-up",
    "acme/shop event",
  ]);
});
