import { expect, test } from "vitest";
import { planned, running } from "./support.ts";

// Another app in the same Probot has the same installation token.

async function shared(files = planned()) {
  const shop = await running(files);
  async function say(number, body) {
    shop.maintainer.comment(number, body);
    await shop.app.idle();
  }
  return { ...shop, say, other: shop.repo.as(shop.repo.installationToken()) };
}

test.each(["merge", "squash", "rebase"])(
  "another app's %s of our pull request is mirrored and checked",
  async (method) => {
    const { app, repo, say, other, step, tracking } = await shared();
    repo.protect("ruleset");
    await say(tracking().number, "/project add Refunds");
    expect(step("refunds")).toBeUndefined();

    other.merge(repo.pulls()[0].number, { method });
    await app.idle();

    expect(step("refunds").state).toBe("open");
    expect(repo.checkRuns().map(({ headSha }) => headSha)).toContain(repo.head("main"));
  },
);

test("another app's merge completes the step that it closes", async () => {
  const { app, repo, maintainer, say, other, step } = await shared();
  maintainer.push({ "cart.ts": "export {};\n" }, { branch: "topic" });
  const { number } = maintainer.openPull({ head: "topic", body: `Closes #${step("cart").number}` });
  await say(number, "/project start");

  other.merge(number, { method: "squash" });
  const merged = repo.head("main");
  await app.idle();

  expect(step("pay").labels).toContain("project:ready");
  expect(repo.checkRuns().map(({ headSha }) => headSha)).toContain(merged);
});

test.each(["its own", "an adopted"])("another app's closing of %s issue is refused at once", async (kind) => {
  const { app, repo, maintainer, say, other, step } = await shared();
  const { number } = kind === "its own" ? step("cart") : maintainer.openIssue({ title: "Refunds" });
  if (kind !== "its own") await say(number, "/project adopt");

  other.close(number);
  await app.idle();

  expect(repo.issue(number).state).toBe("open");
  expect(repo.issue(number).comments.at(-1).body).toContain(
    '❌ Bots count only if the settings name them under "bots"',
  );
});

test("another app's closing and commands count once the settings name the App", async () => {
  const { app, other, step } = await shared({
    ...planned(),
    ".github/stepsync.yml": 'bots: ["stepsync[bot]"]\n',
  });

  other.close(step("cart").number);
  await app.idle();
  expect(step("pay").labels).toContain("project:ready");

  other.comment(step("pay").number, "/project hold no card reader");
  await app.idle();
  expect(step("pay").labels).toContain("project:held");
});

test.each([false, true])("our own writes start no run (protected: %s)", async (isProtected) => {
  const { app, github, repo, maintainer, say, step } = await shared({
    ...planned(),
    ".github/stepsync.yml": "writes_per_minute: 5000\n",
  });
  const adopted = maintainer.openIssue({ title: "Refunds" }).number;
  await say(adopted, "/project adopt");
  maintainer.push({ "cart.ts": "export {};\n" }, { branch: "topic" });
  await say(maintainer.openPull({ head: "topic" }).number, "/project start refunds");
  if (isProtected) repo.protect("ruleset");
  for (const command of ["cancel", "reopen"])
    for (const number of [step("cart").number, adopted]) await say(number, `/project ${command}`);
  const own = github.webhooks.events.filter(({ sender }) => sender === "stepsync[bot]");
  expect(own.map(({ name, action }) => action ?? name)).toEqual(
    expect.arrayContaining(["push", "synchronize", "closed", "reopened"]),
  );

  github.clearLogs();
  for (const event of own) await github.webhooks.deliver(event);
  await app.idle();

  expect(github.requests).toEqual([]);
});
