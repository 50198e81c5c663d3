import { expect, test } from "vitest";
import { client, setUp, shop } from "./client.ts";
import { virtualClock } from "./index.ts";

const broken = (github) => github.brokenLimits.map(({ limit }) => limit);

const batch = (repo, size) =>
  `mutation { ${Array.from({ length: size }, (_, at) => `m${at}: createIssue(input: {repositoryId: "${repo.nodeId}", title: "t"}) { clientMutationId }`).join(" ")} }`;

test("each mutation of a batch counts as content: 80 a minute and 500 an hour", async () => {
  const { github, repo, graphql, rest } = setUp();

  const { errors } = await graphql(batch(repo, 81));
  expect(errors).toEqual([{ type: "UNPROCESSABLE", path: ["m80"], message: "was submitted too quickly" }]);
  await expect(rest.issues.create({ ...shop, title: "t" })).rejects.toThrow("blocked from content creation");
  for (let minute = 1; minute <= 6; minute++) {
    await github.clock.sleep(60_000);
    await graphql(batch(repo, 80));
  }

  expect(repo.issues()).toHaveLength(500);
  expect(new Set(broken(github))).toEqual(new Set(["contentPerMinute", "contentPerHour"]));
  await client(github, "write-other").rest.issues.create({ ...shop, title: "another budget" });
  await github.clock.sleep(54 * 60_000);
  expect((await graphql(batch(repo, 80))).errors).toBeUndefined();
});

test("the hourly pools are separate for each API, and refill", async () => {
  const { github, rest, graphql } = setUp({ limits: { actionsPerHour: 1 } });
  const viewer = () => graphql("{ viewer { login } }");
  await rest.repos.get(shop);
  expect((await viewer()).errors).toBeUndefined();

  expect(await viewer()).toMatchObject({ status: 200, errors: [{ type: "RATE_LIMITED" }] });
  const { status, response } = await rest.repos.get(shop).catch((error) => error);
  expect([status, response.headers["x-ratelimit-remaining"]]).toEqual([403, "0"]);
  await github.clock.sleep(response.headers["x-ratelimit-reset"] * 1000 - github.clock.now());
  expect((await rest.repos.get(shop)).status).toBe(200);
  expect(broken(github)).toEqual(["actionsPerHour", "actionsPerHour"]);
});

test("too many points in a minute, or requests at once, is a secondary limit", async () => {
  const { github, rest } = setUp({
    latencyMs: 10,
    limits: { restPointsPerMinute: 3, concurrentRequests: 2 },
  });
  await Promise.allSettled([1, 2, 3].map(() => rest.repos.get(shop)));
  expect(new Set(broken(github))).toEqual(new Set(["concurrentRequests"]));

  await expect(rest.issues.create({ ...shop, title: "five points" })).rejects.toMatchObject({
    status: 403,
    response: { headers: { "retry-after": "60" } },
  });
});

test("without rate limits, sizes still hold: 100 sub-issues, 50 links, and lengths", async () => {
  const { github, repo, maintainer, graphql, mutate } = setUp({ limits: false });
  await graphql(batch(repo, 102));
  const id = (number) => repo.issue(number).nodeId;
  for (let number = 2; number <= 101; number++) maintainer.attach(1, number);
  for (let number = 2; number <= 51; number++) maintainer.block(1, number);

  const refusals = [
    await mutate("addSubIssue", { issueId: id(1), subIssueId: id(102) }),
    await mutate("addBlockedBy", { issueId: id(1), blockingIssueId: id(102) }),
    await mutate("updateIssue", { id: id(1), title: "x".repeat(257) }),
    await mutate("addComment", { subjectId: id(1), body: "x".repeat(65_537) }),
    await mutate("createLabel", { repositoryId: repo.nodeId, color: "ffffff", name: "x".repeat(51) }),
  ];
  await mutate("updateIssue", { id: id(1), title: "🎉".repeat(256), body: "x".repeat(65_536) });

  expect(refusals[0]).toMatchObject({
    type: "VALIDATION",
    message: "Parent cannot have more than 100 sub-issues",
  });
  expect(refusals[2].message).toBe("Title is too long (maximum is 256 characters)");
  expect(broken(github)).toEqual([
    "subIssues",
    "links",
    "Issue title length",
    "IssueComment body length",
    "Label name length",
  ]);
});

test("virtual sleepers wake in order, and only when no request is under way", async () => {
  const clock = virtualClock(0);
  const { rest } = setUp({ clock });
  const woken = [];
  async function host(name, ...naps) {
    for (const ms of naps) {
      await clock.sleep(ms);
      await rest.repos.get(shop);
      woken.push(`${name} ${clock.now()}`);
    }
  }

  await Promise.all([host("slow", 3_600_000), host("quick", 10, 10), host("tied", 20)]);

  expect(woken).toEqual(["quick 10", "tied 20", "quick 20", "slow 3600000"]);
});
