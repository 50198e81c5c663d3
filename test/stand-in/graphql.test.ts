import { expect, test } from "vitest";
import { client, setUp } from "./client.ts";

const numbers = (connection) => connection.nodes.map(({ number }) => number);

test("a batch of aliased mutations lands in order, and each is logged with its issue", async () => {
  const { github, repo, graphql } = setUp();
  const reply = await graphql(
    `mutation($repo: ID!) {
      a: createIssue(input: {repositoryId: $repo, title: "Cart"}) { issue { number databaseId url } }
      b: createIssue(input: {repositoryId: $repo, title: " "}) { issue { number } }
      c: createIssue(input: {repositoryId: $repo, title: "Pay"}) { issue { number } }
    }`,
    { repo: repo.nodeId },
  );

  expect(reply.data).toEqual({
    a: { issue: { number: 1, databaseId: repo.issue(1).id, url: `${repo.url}/issues/1` } },
    b: null,
    c: { issue: { number: 2 } },
  });
  expect(reply.errors).toEqual([{ type: "UNPROCESSABLE", path: ["b"], message: "Title can't be blank" }]);
  expect(github.writes.map(({ issue, refused }) => issue ?? refused)).toEqual([1, "Title can't be blank", 2]);
});

test("a bot keeps its suffix as the viewer, and loses it as an author", async () => {
  const { repo, graphql, read } = setUp();
  repo.as("actions").openIssue({ title: "Cart" });

  expect((await graphql("{ viewer { login } }")).data.viewer.login).toBe("github-actions[bot]");
  expect(
    await read("viewerPermission issue(number: 1) { author { __typename login ... on Node { id } } }"),
  ).toEqual({
    viewerPermission: null,
    issue: { author: { __typename: "Bot", login: "github-actions", id: expect.stringMatching(/^BOT_/) } },
  });
});

test("cursors page both ways, and hold their place when an issue arrives", async () => {
  const { maintainer, read } = setUp();
  for (const title of "abcde") maintainer.openIssue({ title });
  const page = async (args) => {
    const order = "orderBy: {field: CREATED_AT, direction: DESC}";
    const fields = "nodes { number } pageInfo { hasNextPage hasPreviousPage startCursor endCursor }";
    return (await read(`issues(${args}, ${order}) { ${fields} }`)).issues;
  };

  const first = await page("first: 2");
  maintainer.openIssue({ title: "late" });
  const second = await page(`first: 3, after: "${first.pageInfo.endCursor}"`);
  const back = await page(`last: 2, before: "${second.pageInfo.startCursor}"`);

  expect([first, second, back].map(numbers)).toEqual([
    [5, 4],
    [3, 2, 1],
    [5, 4],
  ]);
  expect(second.pageInfo).toMatchObject({ hasNextPage: false, hasPreviousPage: true });
});

test("any of the labels will do, whatever its case", async () => {
  const { maintainer, read } = setUp();
  for (const label of ["red", "green", "blue"]) maintainer.openIssue({ title: label, labels: [label] });
  maintainer.close(3);

  const { any, open } = await read(`
    any: issues(first: 9, labels: ["RED", "blue"]) { nodes { number } }
    open: issues(first: 9, filterBy: {labels: ["red", "blue"], states: OPEN}) { nodes { number } }`);

  expect([any, open].map(numbers)).toEqual([[1, 3], [1]]);
});

test.each([
  ["issues { nodes { id } }", "MISSING_PAGINATION_BOUNDARIES"],
  ["issues(first: 101) { nodes { id } }", "EXCESSIVE_PAGINATION"],
  ["issues(first: 1, last: 1) { nodes { id } }", "INVALID_PAGINATION"],
  [
    "issues(first: 100) { nodes { subIssues(first: 100) { nodes { labels(first: 50) { nodes { id } } } } } }",
    "MAX_NODE_LIMIT_EXCEEDED",
  ],
])("%s is refused, even in an empty repository", async (selection, type) => {
  const { github, read } = setUp();
  expect(await read(selection)).toMatchObject({ type });
  expect(github.brokenLimits).toHaveLength(1);
});

test("a query costs a point for each hundred connection fetches, fragments and variables included", async () => {
  const { graphql } = setUp();
  const reply = await graphql(
    `query($size: Int = 50) {
      rateLimit { cost nodeCount remaining }
      repository(owner: "acme", name: "shop") { issues(first: 100) { nodes { ...children } } }
    }
    fragment children on Issue { subIssues(first: $size) { nodes { labels(first: 60) { nodes { id } } } } }`,
  );
  expect(reply.data.rateLimit).toEqual({ cost: 51, nodeCount: 305_100, remaining: 949 });
  expect(reply.headers.get("x-ratelimit-remaining")).toBe("949");
});

test("a field that GitHub has and the stand-in lacks fails the whole request", async () => {
  const { github, read } = setUp();
  expect(await read("stargazerCount")).toMatchObject({ status: 400 });
  expect(github.complaints).toEqual(["The stand-in does not implement Repository.stargazerCount."]);
});

test("an older Enterprise Server lacks each feature in its schema", async () => {
  const { repo, read, mutate, graphql } = setUp({ features: { subIssues: false } });

  expect(await read("issue(number: 1) { parent { id } }")).toMatchObject({
    message: "Field 'parent' doesn't exist on type 'Issue'",
    extensions: { code: "undefinedField" },
  });
  const create = await mutate("createIssue", { repositoryId: repo.nodeId, title: "a", parentIssueId: "x" });
  expect(create.message).toContain("parentIssueId (Field is not defined on CreateIssueInput)");
  const { data } = await graphql('{ __type(name: "Issue") { fields { name } } }');
  expect(data.__type.fields).toContainEqual({ name: "blockedBy" });
});

test("sub-issues keep their order, and have one parent", async () => {
  const { repo, maintainer, mutate, read } = setUp();
  const [plan, other] = ["plan", "other"].map((title) => maintainer.openIssue({ title }).nodeId);
  const create = async (title) =>
    (await mutate("createIssue", { repositoryId: repo.nodeId, title, parentIssueId: plan }, "issue { id }"))
      .issue.id;
  const [a, b, c] = [await create("a"), await create("b"), await create("c")];

  await mutate("reprioritizeSubIssue", { issueId: plan, subIssueId: c, beforeId: a });
  expect(
    numbers((await read("issue(number: 1) { subIssues(first: 9) { nodes { number } } }")).issue.subIssues),
  ).toEqual([5, 3, 4]);

  expect(await mutate("addSubIssue", { issueId: other, subIssueId: b })).toMatchObject({
    type: "VALIDATION",
  });
  expect((await mutate("addSubIssue", { issueId: a, subIssueId: plan })).message).toContain("circular");
  await mutate("addSubIssue", { issueId: other, subIssueId: b, replaceParent: true });
  await mutate("removeSubIssue", { issueId: plan, subIssueId: a });
  expect([repo.issue(1).subIssues, repo.issue(2).subIssues]).toEqual([[5], [4]]);
});

test("a blocked-by link is refused twice, and in a cycle", async () => {
  const { repo, maintainer, mutate } = setUp();
  const [a, b, c] = [..."abc"].map((title) => maintainer.openIssue({ title }).nodeId);
  const link = (issueId, blockingIssueId) => mutate("addBlockedBy", { issueId, blockingIssueId });
  await link(b, a);
  await link(c, b);

  expect((await link(b, a)).message).toContain("Target issue has already been taken");
  expect((await link(a, c)).message).toContain("cycle");
  await mutate("removeBlockedBy", { issueId: c, blockingIssueId: b });
  expect(repo.issue(2)).toMatchObject({ blockedBy: [1], blocking: [] });
});

test("a label is unique ignoring case, and a dead id does not delete its successor", async () => {
  const { repo, maintainer, mutate } = setUp();
  const create = (name) =>
    mutate("createLabel", { repositoryId: repo.nodeId, name, color: "ffffff" }, "label { id }");
  const { id } = (await create("lease")).label;
  const issue = maintainer.openIssue({ title: "a" });
  await mutate("addLabelsToLabelable", { labelableId: issue.nodeId, labelIds: [id] });
  expect(repo.issue(1).labels).toEqual(["lease"]);
  expect((await create("LEASE")).message).toBe("Name has already been taken");

  await mutate("deleteLabel", { id });
  await create("lease");

  expect(await mutate("deleteLabel", { id })).toMatchObject({ type: "NOT_FOUND" });
  expect([repo.labels().length, repo.issue(1).labels]).toEqual([1, []]);
});

test("the timeline tells who closed and reopened, and closing again keeps the first reason", async () => {
  const { maintainer, mutate, read } = setUp();
  const { nodeId } = maintainer.openIssue({ title: "a" });
  maintainer.close(1);
  await mutate("reopenIssue", { issueId: nodeId });
  await mutate("updateIssue", { id: nodeId, stateInput: { value: "CLOSED", stateReason: "NOT_PLANNED" } });
  await mutate("closeIssue", { issueId: nodeId, stateReason: "COMPLETED" });

  const { issue } = await read(`issue(number: 1) { stateReason
    timelineItems(last: 5, itemTypes: [CLOSED_EVENT, REOPENED_EVENT]) {
      nodes { __typename ... on ClosedEvent { stateReason actor { login } } } } }`);

  expect(issue.stateReason).toBe("NOT_PLANNED");
  expect(issue.timelineItems.nodes).toEqual([
    { __typename: "ClosedEvent", stateReason: "COMPLETED", actor: { login: "maintainer" } },
    { __typename: "ReopenedEvent" },
    { __typename: "ClosedEvent", stateReason: "NOT_PLANNED", actor: { login: "github-actions" } },
  ]);
});

test("comments are edited by the clock, and a second reaction by one actor adds nothing", async () => {
  const { github, maintainer, mutate, read } = setUp();
  const comment = maintainer.comment(maintainer.openIssue({ title: "a" }).number, "first");
  await github.clock.sleep(90_500);
  await mutate("updateIssueComment", { id: comment.nodeId, body: "second" });
  for (const _ of [1, 2]) await mutate("addReaction", { subjectId: comment.nodeId, content: "EYES" });

  const { issue } = await read(`issue(number: 1) { comments(last: 1) { nodes {
    body fullDatabaseId createdAt lastEditedAt reactions(first: 5) { viewerHasReacted nodes { content } } } } }`);

  expect(issue.comments.nodes).toEqual([
    {
      body: "second",
      fullDatabaseId: String(comment.id),
      createdAt: "2026-01-01T00:00:00Z",
      lastEditedAt: "2026-01-01T00:01:30Z",
      reactions: { viewerHasReacted: true, nodes: [{ content: "EYES" }] },
    },
  ]);
});

test("a private repository's nodes are hidden from a stranger", async () => {
  const { github, maintainer } = setUp({ private: true });
  const ids = [maintainer.openIssue({ title: "secret" }).nodeId];
  const query = "query($ids: [ID!]!) { nodes(ids: $ids) { ... on Issue { title } } }";

  expect((await client(github, "read-reader").graphql(query, { ids })).data.nodes).toEqual([
    { title: "secret" },
  ]);
  expect(await client(github, "none-stranger").graphql(query, { ids })).toMatchObject({
    data: { nodes: [null] },
    errors: [{ type: "NOT_FOUND", path: ["nodes", 0] }],
  });
});
