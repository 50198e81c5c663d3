import { once } from "node:events";
import { createServer } from "node:http";
import { createNodeMiddleware, Probot } from "probot";
import { expect, onTestFinished, test } from "vitest";
import { setUp } from "./client.ts";
import { checkBody } from "./rest/openapi.ts";

test("every kind of event has the published shape", () => {
  const { github, repo, maintainer } = setUp({ installed: false });
  const depot = github.addRepo("acme/depot", { installed: false });
  repo.install();
  depot.install();
  for (const title of "abc") maintainer.openIssue({ title, labels: ["bug"] });
  maintainer.push({ x: "1" }, { branch: "topic" });
  maintainer.openPull({ head: "topic" });
  maintainer.push({ x: "2" }, { branch: "topic" });
  for (const number of [1, 4]) {
    const comment = maintainer.comment(number, "first");
    maintainer.editComment(comment, "second");
    maintainer.deleteComment(comment);
    maintainer.edit(number, { title: "new", body: "new" });
    maintainer.label(number, "other");
    maintainer.unlabel(number, "other");
    maintainer.assign(number, "maintainer");
    for (const act of ["lock", "unlock", "close", "reopen"]) maintainer[act](number);
  }
  maintainer.merge(4);
  maintainer.deleteBranch("topic");
  maintainer.transfer(2, "acme/depot");
  repo.as("admin-owner").deleteIssue(3);
  depot.uninstall();
  repo.uninstall();

  const departures = github.webhooks.events.flatMap(({ name, action, payload }) => {
    const id = [name.replace("_", "-"), action].filter(Boolean).join("/");
    const departure = checkBody(id, JSON.parse(JSON.stringify(payload)));
    return departure ? `${id}: ${departure}` : [];
  });
  expect(departures).toEqual([]);
  expect(new Set(github.webhooks.events.map(({ name }) => name)).size).toBe(6);
});

test("a payload shows the moment of its event", () => {
  const { github, maintainer } = setUp();
  const comment = maintainer.comment(maintainer.openIssue({ title: "a" }).number, "first");
  maintainer.editComment(comment, "second");
  maintainer.close(1);

  expect(github.webhooks.last("issue_comment.created").payload).toMatchObject({
    issue: { state: "open" },
    comment: { body: "first" },
  });
});

test("a workflow's push event lacks the file lists, and its own token starts no workflow", () => {
  const { github, repo, maintainer } = setUp();
  const root = repo.head();
  maintainer.push({ x: "" });
  const push = github.webhooks.last("push");
  repo.as("actions").push({ y: "" }, { from: root, force: true });

  expect(push.payload).toMatchObject({
    forced: false,
    commits: [{ added: ["x"] }],
    installation: { id: repo.installationId },
  });
  expect(push.workflowPayload.commits[0]).not.toHaveProperty("added");
  expect(github.webhooks.last("push").payload.forced).toBe(true);
  expect(github.webhooks.events.map(({ startsWorkflow }) => startsWorkflow)).toEqual([true, false]);
});

test("Probot accepts deliveries and redeliveries, unless the secret is another", async () => {
  const seen = [];
  const probot = new Probot({ githubToken: "actions", secret: "shared", logLevel: "fatal" });
  const middleware = await createNodeMiddleware((app) => app.on("issues", ({ id }) => void seen.push(id)), {
    probot,
  });
  const server = createServer(middleware).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}/api/github/webhooks`;
  const { github, maintainer } = setUp({ webhook: { url, secret: "shared" } });
  const { webhooks } = github;

  maintainer.openIssue({ title: "a" });
  maintainer.close(1);
  webhooks.drop(webhooks.last("issues.closed"));
  await webhooks.settled();
  const opened = webhooks.last("issues.opened");
  await webhooks.deliver(opened);
  webhooks.secret = "another";
  await webhooks.deliver(opened);

  expect(seen).toEqual([opened.id, opened.id]);
  expect(webhooks.deliveries.map(({ status }) => status)).toEqual([200, 200, 400]);
});
