import { expect, test } from "vitest";
import { parse } from "yaml";
import { COMMENT_COMMANDS } from "../../shared/commands/table.ts";
import { hub, synced } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";

const STEPS = [{ id: "cart", status: "in_progress" }, { id: "search" }, { id: "pay", deps: ["search"] }];
const stored = (shop) => parse(shop.plan());
const tell = (shop, body, token?) => shop.say(shop.tracking().number, body, token);

test.each([
  "All set.\r\n/project complete 2 \r\n\r\n",
  "/Project Complete 2",
  "/project 完成 ２",
  "／ｐｒｏｊｅｃｔ　ｄｏｎｅ　２",
  "/project 第2步完成了",
  "/project complete search",
  "/project complete #3",
  "/project complete 2\n\n-- \nSent by e-mail\n/project cancel 1\n\nOn Friday someone wrote:\n> /project cancel 3",
  "/project complete 2\n\n-----Original Message-----\n/project cancel 3",
  "> /project cancel 1\n\n/project complete 2",
])("%j completes step 2, and nothing else", async (body) => {
  const shop = await synced(STEPS);
  const before = shop.plan();

  expect(await tell(shop, body)).toEqual([expect.stringContaining("Completed step 2")]);

  expect(shop.plan()).toBe(
    before.replace("Build search\n", "Build search\n    status: done\n    finished: 2026-01-01\n"),
  );
  expect(shop.tracking().comments[0].reactions).toHaveLength(1);
});

test.each([
  "Type `/project complete 2` here",
  "`/project complete 2`",
  "`one\n/project complete 2\nspan`",
  "```\n/project complete 2\n```",
  "~~~sh\n/project complete 2",
  "Like so:\n\n    /project complete 2",
  "> /project complete 2",
  "> They said\n/project complete 2",
  "<!--\n\n/project complete 2\n\n-->",
  "<blockquote>\n\n/project complete 2\n\n</blockquote>",
  "/projects complete 2",
  "/project/plan.yaml is the file",
])("%j runs nothing, and nothing is posted", async (body) => {
  const shop = await synced(STEPS);

  await tell(shop, body);
  await shop.catchUp();

  expect(shop.github.writes).toEqual([]);
});

test("our own replies, and edits of old comments, run nothing", async () => {
  const shop = await synced(STEPS);
  await tell(shop, "/project help");
  shop.maintainer.editComment(shop.maintainer.comment(1, "Thanks"), "/project complete 2");
  shop.github.clearLogs();

  for (const event of shop.github.webhooks.events.filter(({ name }) => name === "issue_comment")) {
    if (event.payload.comment.body !== "/project help") await shop.handle(event);
  }
  await shop.catchUp();

  expect(shop.github.writes).toEqual([]);
});

test.each([
  "/project add Refunds",
  "/project save 1 --done Totals --merge",
  "/project add-comment 2 Ask first",
])(
  "%s takes effect once: seen by App and Action at once, redelivered, and its reply deleted",
  async (body) => {
    const shop = await synced(STEPS, { latencyMs: 100 });
    const commits = shop.repo.commits().length;
    const comment = shop.maintainer.comment(1, body);
    const event = shop.github.webhooks.last("issue_comment");

    await Promise.all([shop.handle(event), shop.handle(event, { token: shop.repo.installationToken() })]);
    await shop.handle(event);
    expect(shop.repliesTo(1, comment)).toHaveLength(1);

    shop.repo.as("admin-owner").deleteComment(shop.tracking().comments.at(-1));
    await shop.catchUp();
    expect(shop.repo.commits()).toHaveLength(commits + 1);
    expect(shop.repliesTo(1, comment)).toEqual([expect.stringContaining(shop.repo.head().slice(0, 7))]);
  },
);

test("a comment runs once although its event spells its node id in another way", async () => {
  const shop = await synced(STEPS);
  shop.maintainer.comment(1, "/project add Refunds");
  const { name, workflowPayload: payload } = shop.github.webhooks.last("issue_comment");

  await shop.handle({
    name,
    workflowPayload: { ...payload, comment: { ...payload.comment, node_id: "MDEy" } },
  });

  expect(stored(shop).steps).toHaveLength(4);
  await shop.expectSettled();
});

test("a comment whose event was dropped is found by the next run", async () => {
  const shop = await synced(STEPS);
  const comment = shop.maintainer.comment(shop.step("search").number, "/project complete");

  await shop.push({ "src/index.ts": "export {};" });

  expect(shop.step("search").state).toBe("closed");
  expect(shop.repliesTo(shop.step("search").number, comment)).toHaveLength(1);
});

test("ten comments at once all land, in order", async () => {
  const shop = await synced(STEPS, { latencyMs: 100 });
  const names = Array.from({ length: 10 }, (_, index) => `Extra ${index}`);
  const events = names.map((name) => {
    const comment = shop.maintainer.comment(1, `/project add ${name}`);
    return { comment, event: shop.github.webhooks.last("issue_comment") };
  });

  await Promise.all(events.map(({ event }) => shop.handle(event)));

  expect(
    stored(shop)
      .steps.slice(3)
      .map(({ name }) => name),
  ).toEqual(names);
  expect(events.map(({ comment }) => shop.repliesTo(1, comment).length)).toEqual(Array(10).fill(1));
  expect(shop.tracking().subIssues).toHaveLength(13);
  await shop.expectSettled();
});

test("several commands in a comment make one commit, all or none", async () => {
  const shop = await synced(STEPS);
  const commits = shop.repo.commits().length;

  expect(await tell(shop, "/project complete 2\n/project start 9")).toEqual([
    expect.stringContaining("None of"),
  ]);
  expect(shop.repo.commits()).toHaveLength(commits);

  await tell(shop, "/project complete 2\n/project start 3");
  expect(shop.repo.commits()).toHaveLength(commits + 1);
  expect(stored(shop).steps[2]).toMatchObject({ status: "in_progress", owner: "maintainer" });
  expect(shop.step("pay").assignees).toEqual(["maintainer"]);
});

test("on a step's own issue the step may be left out, but a mistyped one is not taken for a summary", async () => {
  const shop = await synced(STEPS);
  const { number } = shop.step("cart");

  expect(await shop.say(number, "/project complete serach")).toEqual([
    expect.stringContaining("Did you mean `search`"),
  ]);
  await shop.say(number, "/project complete It's done, 5% faster");

  expect(stored(shop).steps[0]).toMatchObject({ status: "done", summary: "It's done, 5% faster" });
});

test("save reads the sections under it, and each checkpoint gets a comment though the field is replaced", async () => {
  const shop = await synced(STEPS);
  const { number } = shop.step("cart");
  shop.maintainer.comment(
    number,
    "/project save\r\nDone:\r\n- List\r\n- Totals\r\n**Remaining:** Tax\r\n\r\nSent from my phone",
  );
  shop.maintainer.comment(number, "/project 保存\n待完成：运费");
  await shop.catchUp();

  expect(stored(shop).steps[0].checkpoint).toEqual({ done: "- List\n- Totals", remaining: "运费" });
  const checkpoints = shop.step("cart").comments.filter(({ body }) => body.includes("**Checkpoint**"));
  expect(checkpoints.map(({ body }) => /Tax|运费/.exec(body)[0])).toEqual(["Tax", "运费"]);
  expect(stored(shop).sessions).toHaveLength(2);
});

test("every command of the table works as a comment", async () => {
  const shop = await synced(STEPS, {
    limits: false,
    files: { "docs/a.md": "Read me\n", ".github/stepsync.yml": "writes_per_minute: 500\n" },
  });
  const script = {
    help: ["help", "set STEP"],
    status: ["", "0/3 done"],
    ready: ["ready", "Build search"],
    blocked: ["blocked", "waits on 2"],
    next: ["next", "in progress"],
    report: ["report", "In progress"],
    graph: ["graph", "```mermaid"],
    brief: ["brief", "RECOVERED DATA"],
    save: ["checkpoint 1 --remaining “Tax rules”", "Saved"],
    recall: ["recall continue", "Tax rules"],
    hold: ["hold 2 Waiting for keys", "Held"],
    release: ["release 2", "Released"],
    defer: ["defer 2", "Deferred"],
    cancel: ["cancel 2", "not done"],
    reopen: ["reopen 2", "Reopened"],
    start: ["开始第2步", "Started"],
    "set-status": ["set-status 2 todo", "Reset"],
    add: ["add Write docs --deps 1 —after 1", "write-docs"],
    "set-outputs": ["set-outputs 2 docs/a.md", "outputs"],
    show: ["show 2 --outputs", "Read me"],
    "set-deps": ['set-deps 2 ""', "dependencies"],
    "set-notes": ["set-notes 2 Keep it short", "notes"],
    set: ["set 2 priority high", "priority"],
    rename: ["rename 2 Write the docs", "Write the docs"],
    assign: ["assign 2 ana", "belongs to ana"],
    "add-comment": ["add-comment 2 Looks fine", "comment"],
    move: ["move 2 4", "position 4"],
    complete: ["complete 3 confirm", "Completed"],
    remove: ["remove 4", "Removed"],
    adopt: ["adopt 1", "made by stepsync"],
    met: ["met 2 #88", "not an outside dependency"],
    new: ["新建 blog", "Created"],
    list: ["list", "blog"],
    archive: ["归档 blog", "Archived"],
    restore: ["restore blog", "Restored"],
    "set-context": ["set-context Sell hats --plan shop", "Set the context"],
    switch: ["switch blog", "only in a terminal"],
  };
  expect(Object.keys(script).sort()).toEqual(COMMENT_COMMANDS.map(({ name }) => name).sort());

  for (const [words, said] of Object.values(script)) {
    expect(await tell(shop, `/project ${words}`), words).toEqual([expect.stringContaining(said)]);
  }
  expect(shop.plan(".claude/projects/blog.yaml")).toContain("blog");
  await shop.expectSettled();
});

test("an unknown command gets the nearest one", async () => {
  const shop = await synced(STEPS);
  expect(await tell(shop, "/project compelte 2")).toEqual([expect.stringContaining("`/project complete`")]);
});

test("a stranger who waits behind a checkpoint is answered by the same run", async () => {
  const shop = await synced([{ id: "a", status: "in_progress" }]);
  const command = shop.repo.as("none-stranger").comment(1, "/project status");

  await shop.say(1, "/project save a --done Half");

  expect(shop.repliesTo(1, command)).toHaveLength(1);
});

test("a stranger's command, copied markers and forged reply change nothing", async () => {
  const shop = await synced(STEPS);
  const stranger = shop.repo.as("none-stranger");
  const [head, real] = [shop.repo.head(), shop.step("search")];
  const copies = [real.body, real.body.replace("github-actions", "stranger"), shop.tracking().body].map(
    (body) => stranger.openIssue({ title: real.title, body }),
  );
  shop.repo.as("write-echo[bot]").openIssue({ title: real.title, body: real.body });
  stranger.close(copies[1].number);

  await tell(shop, "/project complete 2", "none-stranger");
  await tell(shop, "/project complete 2", "write-echo[bot]");
  await shop.catchUp();
  expect(shop.repo.head()).toBe(head);
  expect(shop.github.writes.filter(({ issue }) => issue > 1)).toEqual([]);

  const comment = shop.maintainer.comment(1, "/project complete 2");
  stranger.comment(1, `<!-- stepsync:v1 {"key":"${comment.nodeId}","by":"stranger"} -->`);
  await shop.catchUp();
  expect(shop.repo.issue(real.number).state).toBe("closed");
});

test("a stranger's marker that comes before the real issue is not taken over", async () => {
  const shop = hub({ [PLAN]: planText(STEPS) });
  const body =
    '<!-- stepsync:v1 {"kind":"plan","plan":"shop","id":"","by":"stranger"} -->\n\n<!-- /stepsync -->';
  const forged = shop.repo.as("none-stranger").openIssue({ title: "shop", body });

  await shop.sync();

  expect(shop.repo.issue(forged.number)).toEqual(forged);
  expect(shop.repo.issue(forged.number + 1).subIssues).toHaveLength(3);
});

test("an outsider's App cannot take over issues, stop the mirror or answer for us", async () => {
  const shop = await synced(STEPS);
  const outsider = shop.repo.as("none-outsider[bot]");
  const victim = shop.maintainer.openIssue({ title: "Unrelated" });
  const forge = (fields) =>
    `<!-- stepsync:v1 ${JSON.stringify({ ...fields, by: "outsider" })} -->\n\n<!-- /stepsync -->`;
  const spent = { "github-actions": [[0, 4e12, 500]] };
  const forged = [
    outsider.openIssue({
      title: "x",
      body: forge({ kind: "plan", plan: "shop", id: "", children: { a: victim.number }, spent }),
    }),
    outsider.openIssue({ title: "y", body: forge({ kind: "step", plan: "shop", id: "refunds" }) }),
  ];
  const comment = shop.maintainer.comment(1, "/project add Refunds");
  outsider.comment(1, forge({ key: comment.nodeId }));
  shop.repo
    .as("actions")
    .comment(1, `<!-- quoted -->\n<!-- stepsync:v1 {"key":"${comment.nodeId}","by":"github-actions"} -->`);

  await shop.catchUp();

  expect([victim, ...forged].map(({ number }) => shop.repo.issue(number))).toEqual([victim, ...forged]);
  expect(shop.repo.issues().at(-1)).toMatchObject({ title: "Refunds", author: "github-actions[bot]" });
  await shop.expectSettled();
});

test("the Action knows the App's refusal for an answer, though the App made no issue", async () => {
  const shop = await synced(STEPS);
  shop.maintainer.comment(1, "/project complete 3");
  await shop.handle(shop.github.webhooks.last("issue_comment"), { token: shop.repo.installationToken() });
  shop.github.clearLogs();

  await shop.expectSettled();
  expect(shop.github.requests).toHaveLength(2);
});

test("a bot counts if the settings name it", async () => {
  const shop = await synced(STEPS, { files: { ".github/stepsync.yml": "bots: [Builder]\n" } });
  await tell(shop, "/project complete 2", "write-builder[bot]");
  expect(shop.step("search").state).toBe("closed");
});

test("85 ordinary issues, one titled like a step, are left alone", async () => {
  const shop = hub({ [PLAN]: planText(STEPS) });
  const ordinary = Array.from({ length: 85 }, (_, index) =>
    shop.maintainer.openIssue({ title: index === 40 ? "Build cart" : `Bug ${index}` }),
  );

  await shop.sync();

  expect(shop.repo.issues().filter(({ number }) => number <= 85)).toEqual(ordinary);
  expect(shop.tracking().subIssues).toEqual([87, 88, 89]);
});

test.each([10, 100])(
  "in a plan of %i steps a completion takes at most 10 requests, and touches only what it changes",
  async (size) => {
    const steps = Array.from({ length: size }, (_, index) => ({
      id: `s${index}`,
      outputs: [`src/${index}/index.ts`],
      deps: index === 0 ? [] : [index < 6 ? "s0" : `s${index - 1}`],
    }));
    const shop = await synced(steps, { files: { "src/0/index.ts": "export {};" } });
    await shop.github.clock.sleep(120_000);

    await tell(shop, "/project complete 1");

    expect(shop.github.requests.length).toBeLessThanOrEqual(10);
    const touched = new Set(shop.github.writes.flatMap(({ issue }) => issue ?? []));
    expect([...touched].sort()).toEqual([1, 2, 3, 4, 5, 6, 7]);
    await shop.expectSettled();
  },
);
