import { expect, test } from "vitest";
import { client, setUp, shop } from "./client.ts";
import { startStandIn } from "./index.ts";

const create = (rest) =>
  rest.issues.create({ ...shop, title: "t" }).then(
    ({ status }) => status,
    ({ status }) => status,
  );

const threeIssues = ({ nodeId }) =>
  `mutation { ${[..."abc"].map((alias) => `${alias}: createIssue(input: {repositoryId: "${nodeId}", title: "${alias}"}) { issue { number } }`).join(" ")} }`;

test.each([
  ["lost-reply", "504", 504, 1],
  ["server-error", "503", 503, 0],
  ["expired-token", "401", 401, 0],
  ["primary-limit", "429", 429, 0],
  ["secondary-limit", "403-retry-after", 403, 0],
  ["content-limit", "403", 403, 0],
])("%s (%s) answers %i and leaves %i issues, and passes", async (kind, shape, status, issues) => {
  const { github, repo, rest } = setUp();
  github.faults.next(kind, { shape, match: "issues/create" });

  await rest.repos.get(shop);
  expect([await create(rest), repo.issues().length]).toEqual([status, issues]);
  await github.clock.sleep(60_000);
  expect(await create(rest)).toBe(201);
  expect(github.brokenLimits).toEqual([]);
});

test.each([
  ["primary-limit", "429", { status: 200, errors: [{ type: "RATE_LIMIT" }] }],
  [
    "secondary-limit",
    "200",
    { status: 200, errors: [{ message: expect.stringContaining("secondary rate limit") }] },
  ],
  ["secondary-limit", "429", { status: 403 }],
  ["content-limit", "too-quickly", { data: { a: null, b: null, c: null } }],
])("in GraphQL, %s (%s) lasts until its time is up", async (kind, shape, reply) => {
  const { github, repo, graphql } = setUp();
  github.faults.next(kind, { shape });

  expect(await graphql(threeIssues(repo))).toMatchObject(reply);
  await github.clock.sleep(59_000);
  expect(await graphql(threeIssues(repo))).toMatchObject(reply);
  expect(repo.issues()).toEqual([]);
});

test.each([
  ["502", { status: 502 }],
  [
    "resource-limits",
    { data: { b: { issue: { number: 2 } }, c: null }, errors: [{ type: "RESOURCE_LIMITS_EXCEEDED" }] },
  ],
])("a batch lands in part (%s)", async (shape, reply) => {
  const { github, repo, graphql } = setUp();
  github.faults.next("partial-batch", { shape, after: 2 });

  expect(await graphql(threeIssues(repo))).toMatchObject(reply);
  expect(repo.issues().map(({ title }) => title)).toEqual(["a", "b"]);
});

test("a secondary limit blocks both APIs, each in its own shape", async () => {
  const { github, repo, graphql, rest } = setUp();
  github.faults.next("secondary-limit", { shape: "200" });
  expect([(await graphql(threeIssues(repo))).status, await create(rest)]).toEqual([200, 403]);
});

test("a reset connection loses the reply, with a socket and without", async () => {
  const github = await startStandIn();
  github.faults.next("lost-reply", { shape: "reset", times: 2 });
  for (const send of [fetch, github.fetch]) {
    await expect(
      client({ url: github.url, fetch: send }, "actions").graphql(threeIssues(github.repo)),
    ).rejects.toThrow("fetch failed");
  }
  expect(github.repo.issues()).toHaveLength(6);
  await github.close();
});

test("a failed read spares writes, and an expired installation token stays dead", async () => {
  const { github, repo } = setUp({ faults: { "failed-read": 1 } });
  const { rest } = client(github, repo.installationToken());
  expect(await create(rest)).toBe(201);
  await expect(rest.repos.get(shop)).rejects.toThrow();

  github.faults.next("expired-token");
  expect([await create(rest), await create(rest)]).toEqual([401, 401]);
});

test("lists lag, while a read by number is right", async () => {
  const { github, maintainer, read } = setUp({ faults: { "list-lag": 1, "label-lag": 1 } });
  maintainer.openIssue({ title: "old" });
  await github.clock.sleep(60_000);
  maintainer.label(1, "late");
  maintainer.openIssue({ title: "new" });
  const look = () =>
    read('all: issues { totalCount } late: issues(labels: "late") { totalCount } issue(number: 2) { title }');

  expect(await look()).toEqual({ all: { totalCount: 1 }, late: { totalCount: 0 }, issue: { title: "new" } });
  await github.clock.sleep(60_000);
  expect(await look()).toMatchObject({ all: { totalCount: 2 }, late: { totalCount: 1 } });
});

test.each([0, 1])("a refused parent leaves %i issues behind", async (left) => {
  const { repo, maintainer, mutate } = setUp({
    limits: { subIssues: 0 },
    faults: { "refused-parent-keeps-issue": left },
  });
  const parentIssueId = maintainer.openIssue({ title: "plan" }).nodeId;

  expect(await mutate("createIssue", { repositoryId: repo.nodeId, title: "t", parentIssueId })).toMatchObject(
    { type: "VALIDATION" },
  );
  expect(repo.issues()).toHaveLength(1 + left);
});

test("the hook lets someone else go first, or kills the caller", async () => {
  const { github, repo, maintainer, graphql } = setUp();
  github.beforeRequest(({ operations }) => maintainer.openIssue({ title: `before ${operations.length}` }));
  await graphql(threeIssues(repo));
  github.beforeRequest(() => Promise.reject(new Error("killed")));

  await expect(graphql(threeIssues(repo))).rejects.toThrow("killed");
  expect(repo.issues().map(({ title }) => title)).toEqual(["before 3", "a", "b", "c"]);
});

test.each([
  ["webhook-dropped", ["closed"]],
  ["webhook-doubled", ["opened", "opened", "closed"]],
  ["webhook-reordered", ["closed", "opened"]],
])("%s gives %j", (kind, actions) => {
  const { github, maintainer } = setUp();
  github.faults.next(kind);
  maintainer.close(maintainer.openIssue({ title: "a" }).number);
  expect(github.webhooks.take().map(({ action }) => action)).toEqual(actions);
});

test("a seed replays its faults, at about the rate given", async () => {
  async function history(seed) {
    const { rest } = setUp({ seed, limits: false, openapi: false, faults: { "server-error": 0.25 } });
    return Promise.all(Array.from({ length: 200 }, () => create(rest)));
  }
  const statuses = await history(7);

  expect(await history(7)).toEqual(statuses);
  expect(await history(8)).not.toEqual(statuses);
  expect(statuses.filter((status) => status >= 500).length / 200).toBeCloseTo(0.25, 0.8);
});

test.each([
  ["502", { status: 502, data: null }],
  ["504", { status: 504 }],
  ["200", { status: 200, errors: [{ message: "Timeout on validation of query" }] }],
])("a request above a size times out every time (%s), and a smaller one passes", async (shape, reply) => {
  const { github, repo, graphql, read } = setUp();
  github.faults.timeouts = { aliases: 2, nodes: 50, shape, takesMs: 10_000 };
  const start = github.clock.now();

  expect(await graphql(threeIssues(repo))).toMatchObject(reply);
  expect(await graphql("{ a: __typename b: __typename c: __typename }")).toMatchObject(reply);
  await read("issues(first: 51) { nodes { number } }");
  expect(await read("a: name b: issues(first: 50) { nodes { number } }")).toEqual({
    a: "shop",
    b: { nodes: [] },
  });
  expect(github.requests.map(({ fault }) => fault)).toEqual([...Array(3).fill("query-timeout"), undefined]);
  expect(github.clock.now() - start).toBe(30_000);
});

test("a new object is not found for its first seconds, by reads or by writes", async () => {
  const { github, maintainer, rest, read, mutate } = setUp();
  maintainer.openIssue({ title: "old" });
  github.faults.rates = { "new-unreadable": 1 };
  const oid = maintainer.push({ x: "" }, { branch: "topic" });
  maintainer.openPull({ head: "topic" });
  const issue = maintainer.openIssue({ title: "new" });
  const label = maintainer.createLabel("new");
  const comment = maintainer.comment(1, "new");
  const works = (request) => request.then(Boolean, () => false);
  const found = async () => [
    Boolean((await read("pullRequest(number: 2) { id }")).pullRequest),
    Boolean((await read(`object(expression: "${oid}:x") { oid }`)).object),
    Boolean((await read('label(name: "new") { id }')).label),
    (await read("issue(number: 1) { comments { totalCount } }")).issue.comments.totalCount === 1,
    (await mutate("closeIssue", { issueId: issue.nodeId })).type !== "NOT_FOUND",
    (await mutate("deleteLabel", { id: label })).type !== "NOT_FOUND",
    await works(rest.issues.get({ ...shop, issue_number: 3 })),
    await works(rest.issues.getComment({ ...shop, comment_id: comment.id })),
    await works(rest.checks.create({ ...shop, name: "build", head_sha: oid })),
  ];

  expect(await found()).toEqual(Array(9).fill(false));
  await github.clock.sleep(2000);
  expect(await found()).toEqual(Array(9).fill(true));
});
