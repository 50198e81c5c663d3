import { generateKeyPairSync } from "node:crypto";
import { ProbotOctokit } from "probot";
import { expect, test } from "vitest";
import { client, setUp, shop } from "./client.ts";
import { createStandIn, startStandIn } from "./index.ts";
import { checkReply, describedRoute } from "./rest/openapi.ts";
import { routes } from "./rest/router.ts";

const first = { ...shop, issue_number: 1 };
const failure = (request) =>
  request.then(
    () => "accepted",
    ({ status, response }) => `${status} ${response.data.message}`,
  );

test("every route is in the published description, at the same path", () => {
  expect(routes.map(({ id }) => describedRoute(id))).toEqual(routes.map(({ route }) => route));
});

test("the description catches a wrong request and a wrong reply", async () => {
  const { github, rest } = setUp();
  expect(await failure(rest.issues.create({ ...shop, body: "no title" }))).toMatch(/^422 .*title/s);
  expect(await failure(rest.issues.listForRepo({ ...shop, state: "shut" }))).toMatch(/^422/);
  expect(github.complaints).toHaveLength(2);
  expect(checkReply("issues/get", 200, { number: 1 })).toContain("required property");
});

test("a person opens, labels, comments on and closes an issue, over a socket and under /api/v3", async () => {
  const github = await startStandIn();
  const { rest } = client({ url: `${github.url}/api/v3`, fetch }, "write-maintainer");

  await rest.issues.create({ ...shop, title: "Cart", labels: ["new"], assignees: ["maintainer"] });
  await rest.issues.addLabels({ ...first, labels: ["plan:a/b"] });
  await rest.issues.removeLabel({ ...first, name: "new" });
  const { data: comment } = await rest.issues.createComment({ ...first, body: "继续" });
  const react = () =>
    rest.reactions.createForIssueComment({ ...shop, comment_id: comment.id, content: "+1" });
  expect([(await react()).status, (await react()).status]).toEqual([201, 200]);
  await rest.issues.update({ ...first, state: "closed", state_reason: "not_planned" });

  expect((await rest.issues.listForRepo(shop)).data).toEqual([]);
  expect((await rest.issues.listCommentsForRepo(shop)).data).toMatchObject([
    { body: "继续", reactions: { "+1": 1 } },
  ]);
  expect((await rest.issues.getLabel({ ...shop, name: "plan:a/b" })).data.color).toBe("ededed");
  expect((await rest.issues.get(first)).data).toMatchObject({
    state_reason: "not_planned",
    labels: [{ name: "plan:a/b" }],
    assignee: { login: "maintainer" },
  });
  await github.close();
});

test("lists page by the Link header, want every label, and include pull requests", async () => {
  const { rest, maintainer } = setUp();
  for (const labels of [["a"], ["a", "b"], ["b"]]) maintainer.openIssue({ title: "t", labels });
  maintainer.push({ x: "" }, { branch: "topic" });
  maintainer.openPull({ head: "topic" });
  const list = async (query) =>
    (await rest.paginate(rest.issues.listForRepo, { ...shop, ...query })).map((i) => i.number);

  expect(await list({ per_page: 3 })).toEqual([4, 3, 2, 1]);
  expect(await list({ labels: "a,b" })).toEqual([2]);
});

test("sub-issues and blocked-by links go by id, and are absent on an older Enterprise Server", async () => {
  const { github, rest, maintainer } = setUp();
  const [, a, b] = [..."pab"].map((title) => maintainer.openIssue({ title }).id);
  const listed = async (path) =>
    (await rest.request(`GET /repos/acme/shop/issues/${path}`)).data.map((i) => i.number);

  await rest.issues.addSubIssue({ ...first, sub_issue_id: a });
  await rest.issues.addSubIssue({ ...first, sub_issue_id: b });
  await rest.issues.reprioritizeSubIssue({ ...first, sub_issue_id: a, after_id: b });
  await rest.request("POST /repos/acme/shop/issues/3/dependencies/blocked_by", { issue_id: a });

  expect(await listed("1/sub_issues")).toEqual([3, 2]);
  expect(await listed("3/dependencies/blocked_by")).toEqual([2]);
  expect(await listed("2/dependencies/blocking")).toEqual([3]);
  expect(await failure(rest.issues.addSubIssue({ ...first, sub_issue_id: 2 }))).toBe("404 Not Found");
  github.features.subIssues = false;
  expect(await failure(listed("1/sub_issues"))).toBe("404 Not Found");
});

test.each([
  ["none-stranger", ["comment"]],
  ["read-reader", ["comment"]],
  ["triage-triager", ["comment", "close", "apply"]],
  ["write-writer", ["comment", "close", "apply", "define"]],
  ["actions", ["comment", "close", "apply", "define"]],
  ["actions-read", []],
])("%s may %j", async (token, allowed) => {
  const { github, maintainer } = setUp();
  maintainer.openIssue({ title: "a" });
  maintainer.createLabel("old");
  const { rest } = client(github, token);
  const attempts = Object.entries({
    comment: await failure(rest.issues.createComment({ ...first, body: "hello" })),
    close: await failure(rest.issues.update({ ...first, state: "closed" })),
    apply: await failure(rest.issues.addLabels({ ...first, labels: ["old"] })),
    define: await failure(rest.issues.createLabel({ ...shop, name: "new" })),
  });
  expect(attempts.filter(([, result]) => !result.startsWith("403")).map(([name]) => name)).toEqual(allowed);
});

test("the permission API rounds roles, and gives a stranger read on a public repository", async () => {
  const { repo, rest } = setUp();
  for (const token of ["maintain-lead", "triage-triager", "none-stranger"]) repo.as(token);
  const ask = async (username) => {
    const { data } = await rest.repos.getCollaboratorPermissionLevel({ ...shop, username });
    return `${data.permission} ${data.role_name}`;
  };

  expect(await Promise.all(["lead", "triager", "stranger"].map(ask))).toEqual([
    "write maintain",
    "read triage",
    "read read",
  ]);
  expect(await failure(ask("nobody"))).toMatch(/^404/);
  repo.settings.private = true;
  expect(await ask("stranger")).toBe("none ");
});

test("a deleted issue is gone, a transferred one redirects, and both leave their links", async () => {
  const { github, repo, rest, maintainer } = setUp();
  const depot = github.addRepo("acme/depot");
  maintainer.openIssue({ title: "plan" });
  for (const title of ["deleted", "moved"]) maintainer.openIssue({ title, parent: 1 });

  expect(() => maintainer.deleteIssue(2)).toThrow("permissions");
  repo.as("admin-owner").deleteIssue(2);
  maintainer.transfer(3, depot.fullName);

  expect(await failure(rest.issues.get({ ...shop, issue_number: 2 }))).toMatch(/^410/);
  expect((await rest.issues.get({ ...shop, issue_number: 3 })).data.html_url).toBe(`${depot.url}/issues/1`);
  expect((await rest.issues.listSubIssues(first)).data).toMatchObject([{ title: "moved" }]);
});

test("locked issues, issues switched off, archiving and renaming", async () => {
  const { github, repo, rest, maintainer } = setUp();
  maintainer.lock(maintainer.openIssue({ title: "a" }).number);
  const create = () => failure(rest.issues.create({ ...shop, title: "b" }));

  expect(
    await failure(client(github, "read-reader").rest.issues.createComment({ ...first, body: "x" })),
  ).toContain("locked");
  expect(await failure(rest.issues.createComment({ ...first, body: "x" }))).toContain("locked");
  expect(maintainer.comment(1, "a writer still can").issue).toBe(1);
  repo.settings.hasIssues = false;
  expect(await create()).toMatch(/^410/);
  repo.settings.archived = true;
  expect(await create()).toBe("403 Repository was archived so is read-only.");
  repo.rename("store");
  repo.renameDefaultBranch("trunk");
  expect((await rest.repos.get(shop)).data).toMatchObject({
    full_name: "acme/store",
    default_branch: "trunk",
  });
});

test("Probot's client trades the App's key for a token that covers one installation", async () => {
  const pem = { type: "pkcs8", format: "pem" };
  const [privateKey, otherKey] = [1, 2].map(() =>
    generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export(pem),
  );
  const github = createStandIn({ app: { id: 7, slug: "planner", privateKey } });
  github.addRepo("other/thing");
  const app = (auth) =>
    new ProbotOctokit({
      baseUrl: github.url,
      request: { fetch: github.fetch },
      auth: { appId: 7, privateKey, ...auth },
      throttle: { enabled: false },
    });

  expect((await app().request("GET /app")).data.slug).toBe("planner");
  expect((await app().request("GET /app/installations")).data).toHaveLength(2);
  expect(await failure(app({ privateKey: otherKey }).request("GET /app"))).toMatch(/^401/);

  const installed = app({ installationId: github.repo.installationId });
  expect((await installed.request("GET /installation/repositories")).data.repositories).toMatchObject([
    { name: "shop" },
  ]);
  expect((await installed.rest.issues.create({ ...shop, title: "a" })).data.user.login).toBe("planner[bot]");
  expect(await failure(installed.rest.issues.create({ owner: "other", repo: "thing", title: "a" }))).toBe(
    "403 Resource not accessible by integration",
  );
});

test("an installation token lasts an hour", async () => {
  const { github, repo } = setUp();
  const { rest } = client(github, repo.installationToken());
  await github.clock.sleep(3_599_000);
  expect((await rest.repos.get(shop)).headers.date).toBe("Thu, 01 Jan 2026 00:59:59 GMT");
  await github.clock.sleep(1000);
  expect(await failure(rest.repos.get(shop))).toBe("401 Bad credentials");
});

test("check runs belong to apps, and updates add annotations", async () => {
  const { github, repo, rest } = setUp();
  const note = { path: "a", start_line: 1, end_line: 1, annotation_level: "failure", message: "m" };
  const output = (count) => ({ title: "t", summary: "s", annotations: Array(count).fill(note) });
  const run = { ...shop, name: "plan", head_sha: repo.head() };

  expect(await failure(client(github, "admin-owner").rest.checks.create(run))).toMatch(/^403/);
  expect(await failure(rest.checks.create({ ...run, output: output(51) }))).toMatch(/^422/);
  const { data } = await rest.checks.create({ ...run, output: output(50) });
  await rest.checks.update({ ...shop, check_run_id: data.id, conclusion: "failure", output: output(1) });

  expect((await rest.checks.listForRef({ ...shop, ref: "main" })).data.check_runs).toMatchObject([
    { status: "completed", conclusion: "failure", output: { annotations_count: 51 } },
  ]);
});

test("an archived label stays where it is, and cannot be applied", async () => {
  const { repo, rest, maintainer } = setUp();
  maintainer.openIssue({ title: "a", labels: ["old"] });
  await rest.issues.updateLabel({ ...shop, name: "old", archived: true });

  await rest.issues.addLabels({ ...first, labels: ["new"] });
  expect(await failure(rest.issues.create({ ...shop, title: "b", labels: ["old"] }))).toMatch(/^422/);
  expect(repo.issues().map(({ labels }) => labels)).toEqual([["new", "old"]]);
});
