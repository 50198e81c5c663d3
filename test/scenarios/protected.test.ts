import { describe, expect, test } from "vitest";
import { parseCommands } from "../../shared/commands/comment.ts";
import { runRemotely } from "../../shared/mirror/commands/remote.ts";
import { BRANCH, guarded } from "../support/guarded.ts";
import { hub, killedAt } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";
import { runnerFor, WORKFLOWS } from "../support/runner.ts";

const STEPS = [{ id: "a" }, { id: "b" }, { id: "c", deps: ["b"] }, { id: "docs", outputs: ["docs/"] }];
const changed = (id, fields) => ({
  [PLAN]: planText(STEPS.map((step) => (step.id === id ? { ...step, ...fields } : step))),
});
const withdrawals = ({ comments }) =>
  comments.map(({ body }) => body).filter((body) => body.includes("Withdrawn"));
const branches = (shop) => Object.keys(shop.repo.refs()).filter((ref) => ref.includes("/stepsync-"));

test("with the Action alone, one merged pull request finishes a step", async () => {
  const steps = [
    { id: "cart", outputs: ["src/cart.ts"] },
    { id: "pay", deps: ["cart"] },
  ];
  const shop = await guarded(steps, { files: WORKFLOWS });
  const [runner, { number }] = [runnerFor(shop), shop.step("cart")];

  shop.maintainer.comment(number, "/project start");
  await runner.settle();
  expect(shop.step("cart")).toMatchObject({
    assignees: ["maintainer"],
    labels: ["plan:shop", "project:in-progress"],
  });
  shop.maintainer.push({ "src/cart.ts": "export const total = 1;\n" }, { branch: "cart" });
  const pull = shop.maintainer.openPull({ head: "cart", body: `Closes #${number}` });
  await runner.settle();
  shop.maintainer.push({ "src/cart.ts": "export const total = 2;\n" }, { branch: "cart" });
  await runner.settle();
  shop.maintainer.merge(pull.number, { method: "squash" });
  await runner.settle();

  expect(runner.started.length).toBeLessThanOrEqual(5);
  expect(shop.step("cart").state).toBe("closed");
  expect(shop.github.webhooks.events.filter(({ action }) => action === "reopened")).toEqual([]);
  expect(shop.step("cart").comments.filter(({ author }) => author !== "maintainer")).toHaveLength(2);
  expect(shop.step("pay").labels).toEqual(["plan:shop", "project:ready"]);
  await shop.expectSettled();
});

test.each([
  ["classic", "squash"],
  ["ruleset", "merge"],
  ["ruleset", "rebase"],
])(
  "under %s protection progress counts at once, and a %s of our pull request changes no issue",
  async (kind, method) => {
    const shop = await guarded(STEPS, { kind });

    const replies = [
      await shop.tell("/project complete 2"),
      await shop.tell("/project start 3\n/project save 3 --done Half"),
    ];
    await shop.tell("/project add-comment 1 Ask @ana about #12 [skip ci]");

    const { number } = shop.ourPull();
    expect(replies).toEqual(
      Array(2).fill(expect.stringMatching(new RegExp(`counts from now.*#${number}.*approve its runs`))),
    );
    expect(shop.stored("status", BRANCH)).toEqual([undefined, "done", "in_progress", undefined]);
    expect(shop.repo.issue(number).comments).toHaveLength(1);
    expect(shop.step("b").state).toBe("closed");
    expect(shop.step("c").comments.at(-1).body).toContain("Half");
    const messages = shop.repo.texts().filter(({ source }) => source === "commit");
    expect(
      messages.filter(
        ({ mentions, references, text }) => mentions.length + references.length > 0 || text.includes("[skip"),
      ),
    ).toEqual([]);
    await shop.expectSettled();

    const [issues, text] = [shop.repo.issues(), shop.repo.file(PLAN, BRANCH)];
    shop.maintainer.merge(number, { method });
    await shop.handle(shop.github.webhooks.last("push"));
    expect(shop.repo.issues()).toEqual(issues);
    expect([shop.plan(), branches(shop)]).toEqual([text, []]);
    await shop.expectSettled();

    await shop.tell("/project complete 3");
    expect(shop.stored("status", shop.ourPull().head)[2]).toBe("done");
  },
);

test("changes to the work, and --force, wait for the merge, and steps keep their numbers until then", async () => {
  const shop = await guarded(STEPS);

  for (const words of ["remove 1", "complete 4 --force", "add Ads --verify 'rm -rf x'", "set-deps ads 2"])
    expect(await shop.tell(`/project ${words}`)).toContain(`awaits merging in #${shop.ourPull().number}`);
  expect(await shop.tell("/project status")).toMatch(/1\\?\. Build a.*2\\?\. Build b/s);
  expect(await shop.tell("/project complete 2")).toContain("Completed step 2 (Build b)");

  expect(shop.steps().map(({ state }) => state)).toEqual(["open", "closed", "open", "open"]);
  expect(shop.tracking().body).toContain(`await merging in #${shop.ourPull().number}`);
  expect(shop.stored("id", BRANCH)).toEqual(["b", "c", "docs", "ads"]);
  expect(shop.stored("deps", BRANCH).at(-1)).toEqual(["b"]);
  await shop.expectSettled();

  shop.maintainer.merge(shop.ourPull().number, { method: "squash" });
  await shop.sync();
  expect(shop.steps().map(({ stateReason }) => stateReason ?? "open")).toEqual([
    "not_planned",
    "completed",
    "open",
    "completed",
    "open",
  ]);
  expect(shop.tracking().body).not.toContain("await merging");
});

test.each([
  ["start 3 --force", "assign 3 ana", "owner", "ana"],
  ["start 3 --force", "hold 3 Legal", "hold", "Legal"],
  ["set 3 --name Pay --owner ben", "assign 3 ana", "owner", "ana"],
])("`%s` awaits merging, and does not undo a later `%s`", async (earlier, later, field, value) => {
  const shop = await guarded(STEPS);

  await shop.tell(`/project ${earlier}`);
  expect(await shop.tell(`/project ${later}`)).toContain("awaits merging");

  expect(shop.stored(field, BRANCH)[2]).toBe(value);
  await shop.expectSettled();
});

test("progress that a waiting command leaves alone still counts at once", async () => {
  const shop = await guarded(STEPS);
  await shop.tell("/project start 3 --force\n/project add-comment 3 Early");

  for (const words of ["add-comment 3 Late", "complete 2", "complete 3"])
    expect(await shop.tell(`/project ${words}`)).toContain("counts from now");

  expect(shop.stored("status", BRANCH)[2]).toBe("done");
});

test("when the default branch moves, commands are replayed on it, and later ones go by its plan and files", async () => {
  const shop = await guarded(STEPS);
  await shop.tell("/project start a");
  await shop.tell("/project hold b Legal");
  const { number } = shop.ourPull();

  await shop.land({
    [PLAN]: planText([{ id: "new", outputs: ["new.ts"] }, { id: "a", status: "done" }, ...STEPS.slice(1)]),
    "docs/index.md": "Read me\n",
  });

  expect(shop.repo.mergeable(BRANCH)).toBe(true);
  expect(shop.stored("hold", BRANCH)).toEqual([undefined, undefined, "Legal", undefined, undefined]);
  expect(await shop.tell("/project complete docs")).toContain("Completed step 5");
  expect(await shop.tell("/project complete new")).toContain("`new.ts`");
  expect(shop.ourPull().number).toBe(number);
  expect(withdrawals(shop.tracking())).toEqual([]);
  expect(branches(shop)).toEqual([`refs/heads/${BRANCH}`]);
  await shop.expectSettled();
});

test("a push that leaves the plan alone leaves our pull request alone", async () => {
  const shop = await guarded(STEPS);
  await shop.tell("/project start a");
  shop.github.clearLogs();

  await shop.land({ "README.md": "Better\n" });

  expect(shop.github.writes).toEqual([]);
});

test.each([
  ["start a", changed("a", { status: "done" })],
  ["complete a", changed("a", { status: "done" })],
  ["remove a", { [PLAN]: planText(STEPS.slice(1)) }],
  ["add Ads", { [PLAN]: planText([...STEPS, { id: "ads", name: "Ads" }]) }],
])(
  "`%s` drops out without a word once the default branch reflects it, and the pull request goes",
  async (words, files) => {
    const shop = await guarded(STEPS);
    await shop.tell(`/project ${words}`);
    const comments = shop.tracking().comments;

    await shop.land(files);

    expect([shop.ourPull(), branches(shop), shop.tracking().comments]).toEqual([undefined, [], comments]);
    await shop.expectSettled();
  },
);

test.each([
  ["complete a", changed("a", { outputs: ["a.ts"] }), "a.ts"],
  ["start a", changed("a", { status: "in_progress", owner: "ben" }), "belongs to ben"],
  ["start a", { [PLAN]: planText(STEPS.slice(1)) }, "no longer in the plan"],
  ["cancel a", { [PLAN]: planText(STEPS, { locked: true }) }, "locked"],
])("`%s` is withdrawn where it was given once it no longer applies", async (words, files, reason) => {
  const shop = await guarded(STEPS);
  const { number } = shop.step("a");
  await shop.say(number, `/project ${words}`);
  await shop.tell("/project complete b");

  await shop.land(files);
  await shop.catchUp();

  expect(withdrawals(shop.repo.issue(number))).toEqual([expect.stringContaining(reason)]);
  expect(shop.step("b").state).toBe("closed");
  expect(shop.repo.mergeable(BRANCH)).toBe(true);
  await shop.expectSettled();
});

test.each([
  ["its id changes", changed("a", { id: "first", name: "Build a" }), "shop"],
  ["its plan is renamed", { [PLAN]: null, ".claude/projects/store.yaml": planText(STEPS) }, "store"],
])("a pending completion follows its step when %s", async (_, files, plan) => {
  const shop = await guarded(STEPS);
  const { number } = shop.step("a");
  await shop.tell("/project complete a");

  await shop.land(files);

  expect(shop.repo.issue(number).state).toBe("closed");
  expect(branches(shop)).toEqual([`refs/heads/stepsync-commands/${plan}`]);
  await shop.expectSettled();
});

test("a plan that is invalid for a while costs no command", async () => {
  const shop = await guarded(STEPS);
  await shop.tell("/project complete a");

  await shop.land({ [PLAN]: "steps: [" });
  await shop.expectSettled();
  await shop.land({ [PLAN]: `${planText(STEPS)}# Mended\n` });

  expect([shop.step("a").state, withdrawals(shop.tracking())]).toEqual(["closed", []]);
  expect(shop.repo.mergeable(BRANCH)).toBe(true);
});

test("a plan that is renamed, and then invalid for a while, costs no command", async () => {
  const shop = await guarded(STEPS);
  const renamed = PLAN.replace("shop", "store");
  await shop.tell("/project complete a");

  await shop.land({ [PLAN]: null, [renamed]: planText(STEPS) });
  await shop.land({ [renamed]: "steps: [" });
  await shop.land({ [renamed]: `${planText(STEPS)}# Mended\n` });

  expect([shop.step("a").state, withdrawals(shop.tracking())]).toEqual(["closed", []]);
  expect(branches(shop)).toEqual(["refs/heads/stepsync-commands/store"]);
  await shop.expectSettled();
});

describe("when a plan is renamed", () => {
  const rename = (shop) => {
    shop.maintainer.push(
      { [PLAN]: null, [PLAN.replace("shop", "store")]: planText(STEPS) },
      { branch: "work" },
    );
    shop.maintainer.merge(shop.maintainer.openPull({ head: "work" }).number, { method: "squash" });
  };

  test("our closing of its old pull request withdraws nothing, even if that run is killed", async () => {
    const shop = await guarded(STEPS);
    await shop.tell("/project complete a");
    rename(shop);
    await killedAt(shop, () => !shop.ourPull());

    await shop.sync();

    expect([shop.step("a").state, withdrawals(shop.tracking())]).toEqual(["closed", []]);
    expect(branches(shop)).toEqual(["refs/heads/stepsync-commands/store"]);
    await shop.expectSettled();
  });

  test("and then given its old name back, its commands follow it both times", async () => {
    const shop = await guarded(STEPS);
    await shop.tell("/project complete a");
    const store = PLAN.replace("shop", "store");

    await shop.land({ [PLAN]: null, [store]: planText(STEPS) });
    await shop.land({ [store]: null, [PLAN]: planText(STEPS) });
    await shop.sync();

    expect([shop.step("a").state, withdrawals(shop.tracking())]).toEqual(["closed", []]);
    expect([branches(shop), shop.stored("status", BRANCH)[0]]).toEqual([[`refs/heads/${BRANCH}`], "done"]);
    await shop.expectSettled();
  });

  test("a pull request that was closed just before is done with in one run", async () => {
    const shop = await guarded(STEPS);
    await shop.tell("/project complete a");
    shop.maintainer.close(shop.ourPull().number);
    shop.maintainer.deleteBranch(BRANCH);
    rename(shop);

    await shop.sync();

    expect([shop.step("a").state, withdrawals(shop.tracking()).length]).toEqual(["open", 1]);
    await shop.expectSettled();
  });
});

test("each plan has its own pull request, however it is named, and steps wait on each other's progress", async () => {
  const api = planText([{ id: "orders" }], { name: "Order service" });
  const shop = await guarded([{ id: "cart", deps: ["api/orders"] }], {
    files: { ".claude/projects/api.yaml": api },
  });

  await shop.tell('/project complete orders --plan "Order service"');
  await shop.tell("/project complete cart");

  expect(shop.repo.changedPaths("stepsync-commands/api")).toEqual([".claude/projects/api.yaml"]);
  expect(shop.repo.changedPaths(BRANCH)).toEqual([PLAN]);
  expect(shop.steps().map(({ state }) => state)).toEqual(["closed", "closed"]);
  await shop.expectSettled();
});

test.each([false, true])(
  "closing our pull request withdraws its commands and tells each issue, but a merged completion stays (branch deleted: %s)",
  async (deleted) => {
    const shop = await guarded(STEPS);
    await shop.say(shop.step("a").number, "/project cancel");
    await shop.tell("/project add Ads");
    await shop.tell("/project hold docs Later");
    await shop.land({ "README.md": "Better\n" }, `Closes #${shop.step("b").number}`);
    const { number } = shop.ourPull();

    shop.maintainer.close(number);
    if (deleted) shop.maintainer.deleteBranch(BRANCH);
    await shop.handle(shop.github.webhooks.last("pull_request.closed"));
    await shop.catchUp();

    expect(withdrawals(shop.step("a"))).toEqual([expect.stringContaining(`#${number}`)]);
    expect(withdrawals(shop.tracking())).toEqual([expect.stringMatching(/add ads.*hold docs/s)]);
    expect(shop.steps().map(({ state }) => state)).toEqual(["open", "closed", "open", "open"]);
    expect(shop.stored("status", shop.ourPull().head)).toEqual([undefined, "done", undefined, undefined]);
    await shop.expectSettled();
  },
);

test("closing our pull request is told of, though its branch and the tracking label have been deleted", async () => {
  const shop = await guarded(STEPS);
  await shop.tell("/project add Ads");
  shop.maintainer.close(shop.ourPull().number);
  shop.maintainer.deleteBranch(BRANCH);
  shop.maintainer.deleteLabel("project:tracking");

  await shop.sync();

  expect(withdrawals(shop.tracking())).toEqual([expect.stringContaining("add ads")]);
  await shop.expectSettled();
});

test("a command from a terminal is withdrawn on its pull request, if that is unlisted and the plan has no issues", async () => {
  const shop = hub({ [PLAN]: planText([{ id: "a" }]) }, { faults: { "list-lag": 1 } });
  shop.repo.protect("ruleset");
  const [invocation] = parseCommands([{ text: "add-comment a Soon", below: [] }]);
  const context = { prefix: "stepsync", actor: () => "developer", today: "2026-01-01" };
  await runRemotely(shop.client("write-developer"), invocation, context, 0);
  shop.maintainer.push({ [PLAN]: planText([]) }, { branch: "empty" });
  shop.maintainer.merge(shop.maintainer.openPull({ head: "empty" }).number, { method: "squash" });

  await shop.sync();

  expect(withdrawals(shop.repo.issue(1))).toHaveLength(1);
  expect(branches(shop)).toEqual([]);
});

test("commands that undo each other leave no pull request", async () => {
  const shop = await guarded(STEPS);

  await shop.tell("/project hold a Legal");
  await shop.tell("/project release a");

  expect([shop.ourPull(), branches(shop), withdrawals(shop.tracking())]).toEqual([undefined, [], []]);
  await shop.expectSettled();
});

test("what people push to the branch counts for nothing, even with a command's trailer, and is kept", async () => {
  const shop = await guarded(STEPS);
  await shop.tell("/project complete a");
  const [{ message }] = shop.repo.commits(BRANCH);
  const forged = message
    .replaceAll('"a"', '"b"')
    .replaceAll("Build a", "Build b")
    .replaceAll('"key":"', '"key":"x');
  const oid = shop.repo
    .as("write-builder[bot]")
    .push(changed("b", { status: "done" }), { branch: BRANCH, message: forged });

  await shop.sync();

  expect(shop.step("b").state).toBe("open");
  expect(shop.stored("status", BRANCH)).toEqual(["done", undefined, undefined, undefined]);
  expect(shop.repo.head(`stepsync-kept/${oid.slice(0, 7)}`)).toBe(oid);
  expect(shop.ourPull().comments.at(-1).body).toContain("stepsync-kept/");
  await shop.expectSettled();
});

test("what is pushed to the branch just after its merge is kept too, and the branch goes", async () => {
  const shop = await guarded(STEPS);
  await shop.tell("/project complete a");
  shop.maintainer.merge(shop.ourPull().number, { method: "squash" });
  const oid = shop.maintainer.push({ "notes.txt": "Late\n" }, { branch: BRANCH });

  await shop.sync();

  expect(branches(shop)).toEqual([`refs/heads/stepsync-kept/${oid.slice(0, 7)}`]);
  await shop.expectSettled();
});

test("a tip that a killed run was preparing does not stay behind", async () => {
  const shop = await guarded(STEPS);
  await shop.tell("/project complete a");
  shop.maintainer.push({ "notes.txt": "Mine\n" }, { branch: BRANCH });
  await killedAt(shop, () => branches(shop).includes("refs/heads/stepsync-replay/shop"));
  shop.maintainer.merge(shop.ourPull().number, { method: "merge" });
  shop.maintainer.deleteBranch(BRANCH);

  await shop.sync();

  expect(branches(shop)).toEqual([]);
  await shop.expectSettled();
});

test("a command is withdrawn when its giver loses write permission", async () => {
  const shop = await guarded(STEPS);
  await shop.tell("/project complete a", "write-former");
  shop.repo.setRole("former", "read");

  await shop.sync();

  expect(withdrawals(shop.tracking())).toEqual([expect.stringContaining("former may not")]);
  expect(shop.step("a").state).toBe("open");
});

test("our pull request and its report say what closing it would withdraw, in words that no command changes", async () => {
  const shop = await guarded(STEPS);
  await shop.tell("/project start 1");
  const { number } = shop.ourPull();
  // The rest of the report follows the plan.
  const texts = () => [
    shop.repo.issue(number).body,
    shop.repo.issue(number).comments[0].body.split("## ")[0],
  ];
  const first = texts();
  expect(first).toEqual(
    Array(2).fill(
      expect.stringMatching(/holds the starts, saves, assignments.*Closing it withdraws them all/),
    ),
  );

  await shop.tell("/project save 1 --done Half");

  expect(texts()).toEqual(first);
});

test("where workflows may not open pull requests, the reply gives the cause and links the compare page", async () => {
  const shop = await guarded(STEPS, { mayOpenPulls: false });

  const first = await shop.tell("/project complete 2");
  await shop.tell("/project start 3");

  expect(first).toContain(`/compare/main...${BRANCH}`);
  expect(first).toContain("not permitted to create");
  expect(shop.stored("status", BRANCH)).toEqual([undefined, "done", "in_progress", undefined]);
  expect(shop.tracking().body).toContain(`/compare/main...${BRANCH}`);
  await shop.expectSettled();
});

test("a rule on our own branch stops neither the mirror nor other commands, and the run names the fix", async () => {
  const shop = await guarded(STEPS);
  await shop.tell("/project complete a");
  shop.repo.protect("ruleset", { branch: BRANCH });

  await shop.land({ [PLAN]: planText([...STEPS, { id: "ads" }]) });

  expect([shop.step("a").state, shop.step("ads").state]).toEqual(["closed", "open"]);
  expect(await shop.tell("/project status")).toContain("1/5 done");
  expect(await shop.tell("/project complete b")).toMatch(/refused.*force-push/s);
  expect((await shop.sync()).warnings).toEqual([expect.stringContaining("force-push")]);
});

test("an App that may bypass the protection commits directly", async () => {
  const shop = await guarded(STEPS, { rules: { bypass: ["stepsync[bot]"] } });
  shop.maintainer.comment(1, "/project complete a");

  await shop.catchUp({ token: shop.repo.installationToken() });

  expect([shop.stored("status")[0], shop.repo.pulls()]).toEqual(["done", []]);
});

test("a command on a pull request goes by the pending progress, and commits only its own change", async () => {
  const shop = await guarded(STEPS);
  await shop.tell("/project complete b");
  shop.maintainer.push({ "c.ts": "export {};\n" }, { branch: "work" });

  const [reply] = await shop.say(shop.maintainer.openPull({ head: "work" }).number, "/project complete c");

  expect(reply).toMatch(/Completed step 3.*approves their runs/s);
  expect(shop.stored("status", "work")).toEqual([undefined, undefined, "done", undefined]);
});

const AUTO = { ".github/stepsync.yml": "auto_merge: true\n" };

test("with auto_merge, progress merges once the rules allow, but never together with a change to the work", async () => {
  const shop = await guarded(STEPS, { files: AUTO, rules: { approvals: 1 } });
  shop.repo.settings.allowAutoMerge = true;
  await shop.tell("/project complete a");
  shop.maintainer.approve(shop.ourPull().number);
  expect(shop.stored("status")[0]).toBe("done");

  await shop.tell("/project complete b");
  await shop.tell("/project add Ads");
  await shop.tell("/project start c");
  shop.maintainer.approve(shop.ourPull().number);

  expect(shop.stored("status")).toEqual(["done", undefined, undefined, undefined]);
});

test("with auto_merge and nothing to wait for, progress is merged at once", async () => {
  const shop = await guarded(STEPS, { files: AUTO });

  await shop.tell("/project complete a");
  await shop.sync();

  expect([shop.stored("status")[0], shop.step("a").state, branches(shop)]).toEqual(["done", "closed", []]);
});

test("with auto_merge, a command does not join the pull request that the one before it has had merged", async () => {
  const shop = await guarded(STEPS, { files: AUTO });
  const comments = ["a", "b"].map((id) => shop.maintainer.comment(1, `/project complete ${id}`));

  await shop.catchUp();

  expect(shop.stored("status").slice(0, 2)).toEqual(["done", "done"]);
  expect(comments.map((comment) => shop.repliesTo(1, comment))).toEqual(
    shop.repo.pulls().map(({ number }) => [expect.stringContaining(`#${number} brings it`)]),
  );
});

test("commands that version 0.1.0 left on its branch are carried over", async () => {
  const shop = await guarded(STEPS);
  const { octokit } = shop.client();
  const versions = [
    [STEPS[0], { id: "b", status: "done", summary: "Fine" }, ...STEPS.slice(2)],
    [
      { id: "a", hold: "Legal" },
      { id: "b", status: "done", summary: "Fine" },
      { ...STEPS[2], status: "in_progress", owner: "ana", checkpoint: { done: "Half" } },
      STEPS[3],
    ],
  ];
  versions.push([{ id: "ads", deps: ["b"], notes: "Soon", outputs: ["ads/"] }, ...versions[1].slice(0, 3)]);
  await octokit.rest.git.createRef({
    owner: "acme",
    repo: "shop",
    ref: `refs/heads/${BRANCH}.7`,
    sha: shop.repo.head(),
  });
  for (const [index, steps] of versions.entries()) {
    const input = {
      branch: { repositoryNameWithOwner: "acme/shop", branchName: `${BRANCH}.7` },
      expectedHeadOid: shop.repo.head(`${BRANCH}.7`),
      message: {
        headline: "Did it",
        body: `- Did it.\n\nRequested-by: maintainer\nStepsync-Request: IC_${index}`,
      },
      fileChanges: { additions: [{ path: PLAN, contents: Buffer.from(planText(steps)).toString("base64") }] },
    };
    await shop
      .client()
      .graphql(
        "mutation($input: CreateCommitOnBranchInput!) { createCommitOnBranch(input: $input) { clientMutationId } }",
        { input },
      );
  }
  const { number } = shop.repo.as("actions").openPull({ head: `${BRANCH}.7` });

  await shop.sync();

  expect(shop.steps().map(({ labels }) => labels.find((name) => name.startsWith("project:")))).toEqual([
    "project:held",
    undefined,
    "project:in-progress",
    "project:ready",
  ]);
  const fields = ["id", "deps", "notes", "outputs", "hold", "summary", "owner", "checkpoint"];
  expect(fields.map((field) => shop.stored(field, `${BRANCH}.7`))).toEqual(
    fields.map((field) => versions[2].map((step) => step[field])),
  );
  expect(shop.ourPull(`${BRANCH}.7`).number).toBe(number);
  await shop.expectSettled();
});

test("no commit's message is so long that GitHub might cut commands off", async () => {
  const steps = Array.from({ length: 5 }, (_, at) => ({ id: `s${at}` }));
  const shop = await guarded(steps);
  const notes = "The cart rounds each line. ".repeat(700).trim();
  for (const { id } of steps) await shop.tell(`/project add-comment ${id} ${notes}`);
  expect(await shop.tell(`/project add-comment s0 ${"@ ".repeat(12_000)}`)).toContain("too long");
  shop.github.clearLogs();

  await shop.land({ [PLAN]: planText([...steps, { id: "more" }]) });

  const commits = shop.github.writes.filter(({ name }) => name === "createCommitOnBranch");
  expect(commits.map(({ input }) => input.message.body.length < 65_000)).toEqual([true, true]);
  await shop.expectSettled();
  expect(shop.stored("comments", BRANCH).map((all) => all?.length)).toEqual([1, 1, 1, 1, 1, undefined]);
});
