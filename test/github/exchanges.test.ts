import nock from "nock";
import { afterEach, expect, test } from "vitest";
import { GitHub } from "../../shared/github/client.ts";
import { hasWriteAccess } from "../../shared/github/people.ts";
import { sendWrites } from "../../shared/github/writes.ts";

const API = "http://127.0.0.1:9";
const NOW = Date.UTC(2026, 0, 1);
const JSON_TYPE = { "content-type": "application/json" };
const CREATE = { kind: "create", title: "Cart", body: "Text", labels: [], parent: undefined };
const api = () => nock(API, { reqheaders: { authorization: "Bearer secret" } });
const client = () =>
  new GitHub({
    repo: "acme/shop",
    token: "secret",
    apiUrl: API,
    clock: { now: () => NOW, sleep: async () => {} },
  });
/** The first write's outcome, whether it came alone or with the whole request's. */
const create = (github) =>
  sendWrites(github, "R_1", [CREATE]).then(
    ([outcome]) => outcome,
    (thrown) => thrown,
  );

afterEach(() => {
  const pending = nock.pendingMocks();
  nock.cleanAll();
  expect(pending).toEqual([]);
});

test("a batch is one request, in which each write has its own outcome", async () => {
  const input = { repositoryId: "R_1", title: "Cart", body: "Text", labelIds: [] };
  const field = (alias) => `${alias}: createIssue(input: $${alias}) { made: issue { id number } }`;
  api()
    .post("/graphql", {
      query: `mutation($w0: CreateIssueInput!, $w1: CreateIssueInput!) { ${field("w0")}\n${field("w1")} }`,
      variables: { w0: input, w1: input },
    })
    .reply(200, {
      data: { w0: { made: { id: "I_1", number: 1 } }, w1: null },
      errors: [{ type: "RESOURCE_LIMITS_EXCEEDED", path: ["w1"], message: "Resource limits exceeded." }],
    });

  expect(await sendWrites(client(), "R_1", [CREATE, CREATE])).toMatchObject([
    { number: 1 },
    { kind: "uncertain" },
  ]);
});

const spent = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(NOW / 1000 + 900) };
const secondary = "You have exceeded a secondary rate limit.";
const tooQuick = { type: "UNPROCESSABLE", path: ["w0"], message: "was submitted too quickly" };

test.each([
  ["primary, 403", 403, { message: "API rate limit exceeded" }, spent, 900],
  ["primary, 429", 429, { message: "API rate limit exceeded" }, spent, 900],
  ["primary, RATE_LIMITED", 200, { errors: [{ type: "RATE_LIMITED", message: "Exceeded" }] }, spent, 900],
  ["primary, RATE_LIMIT", 200, { errors: [{ type: "RATE_LIMIT", message: "Exceeded" }] }, spent, 900],
  ["secondary, with a time", 403, { message: secondary }, { "retry-after": "30" }, 30],
  ["secondary, 429", 429, { message: secondary }, {}, undefined],
  ["secondary, 200", 200, { errors: [{ message: secondary }] }, {}, undefined],
  ["content, 403", 403, { message: "You are temporarily blocked from content creation." }, {}, undefined],
  ["content, 200", 200, { data: { w0: null }, errors: [tooQuick] }, {}, undefined],
])("a limit is known for one: %s", async (_, status, body, headers, seconds) => {
  api().post("/graphql").reply(status, body, headers);

  expect(await create(client())).toMatchObject({ kind: "limit", retryAt: seconds && NOW + seconds * 1000 });
});

test.each([
  ["a 502", (request) => request.reply(502, "<html>Bad gateway</html>")],
  ["a reset connection", (request) => request.replyWithError("socket hang up")],
  ["a reply cut short", (request) => request.reply(200, '{"data":{"w0":{"ma', JSON_TYPE)],
  ["an empty reply", (request) => request.reply(200, "", JSON_TYPE)],
  [
    "a timeout with status 200",
    (request) => request.reply(200, { errors: [{ message: "Timeout on validation of query" }] }),
  ],
  ["an internal error", (request) => request.reply(200, { errors: [{ message: "Something went wrong" }] })],
])("after %s a write is uncertain, and is not sent again", async (_, answer) => {
  answer(api().post("/graphql"));
  const github = client();

  expect(await create(github)).toMatchObject({ kind: "uncertain" });
  expect(github.requests).toBe(1);
});

test("a read that is cut short is not taken for a lack of permission, and is not remembered", async () => {
  const path = "/repos/acme/shop/collaborators/maintainer/permission";
  api().get(path).reply(200, '{"permis', JSON_TYPE).get(path).reply(200, { permission: "write" });
  const github = client();

  await expect(hasWriteAccess(github, "maintainer")).rejects.toMatchObject({ kind: "uncertain" });
  expect(await hasWriteAccess(github, "maintainer")).toBe(true);
});

test.each([
  ["subIssues", "Field 'parent' doesn't exist on type 'Issue'", ["query", "repository", "f0", "parent"]],
  ["subIssues", "AddSubIssueInput isn't a defined input type (on $w0)", ["mutation"]],
  ["dependencies", "Field 'addBlockedBy' doesn't exist on type 'Mutation'", ["mutation", "w0"]],
  [
    "stateInput",
    "Variable $w0 of type UpdateIssueInput! was provided invalid value for stateInput (Field is not defined on UpdateIssueInput)",
    undefined,
  ],
])("a server is known to lack %s by: %s", async (feature, message, path) => {
  api()
    .post("/graphql")
    .reply(200, { errors: [{ message, path }] });
  const github = client();

  expect(await create(github)).toMatchObject({ kind: "unsupported" });
  expect(Object.keys(github.features).filter((name) => !github.features[name])).toEqual([feature]);
});

test.each([
  [["f0", "timelineItems", "nodes", 0, "closer"], true],
  [["f0", "timelineItems", "nodes", 0, "other"], true],
  [["f0", "blockedBy", "nodes", 3], true],
  [["f0", "subIssues"], false],
  [["f0"], false],
])("a read that is forbidden at %j goes on without it: %s", async (path, goesOn) => {
  api()
    .post("/graphql")
    .reply(200, {
      data: { viewer: { login: "maintainer" }, repository: { f0: {} } },
      errors: [
        {
          type: "FORBIDDEN",
          path: ["repository", ...path],
          message: "Resource not accessible by integration",
        },
      ],
    });

  const outcome = await client()
    .read("issue(number: 1) { id }")
    .catch((thrown) => thrown.kind);

  expect(outcome).toEqual(goesOn ? {} : "forbidden");
});
