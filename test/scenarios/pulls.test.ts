import { expect, test } from "vitest";
import { synced } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";

const STEPS = [
  { id: "cart", outputs: ["src/cart/"], verify: "npm test" },
  { id: "pay", deps: ["cart"], outputs: ["src/pay.ts"] },
];
const changed = (first, second = {}, plan = {}) => ({
  [PLAN]: planText(
    [
      { ...STEPS[0], ...first },
      { ...STEPS[1], ...second },
    ],
    plan,
  ),
});

async function open(shop, files, token = "write-maintainer") {
  const [person, fork] = [shop.repo.as(token), token.startsWith("none")];
  person.push(files, { branch: "work", fork });
  const { number } = person.openPull({ head: "work", fork });
  const { reviews } = await shop.handle(shop.github.webhooks.last("pull_request"));
  return {
    number,
    verdict: reviews[0].verdict,
    comments: () => shop.repo.issue(number).comments.map(({ body }) => body),
  };
}

test("a pull request has one report, edited in place, with the brief", async () => {
  const shop = await synced(STEPS);
  const pull = await open(shop, { "src/cart/index.ts": "export {};" });
  expect(pull.comments()).toEqual([expect.stringMatching(/0\/2 done.*Worked on.*found `src\/cart\/`/s)]);

  await shop.push(changed({ status: "done" }), { branch: "work" });

  expect(pull.comments()).toEqual([
    expect.stringMatching(
      /0\/2 → 1\/2 done.*Finished.*Now ready.*```mermaid.*Brief for the next agent.*RECOVERED DATA/s,
    ),
  ]);
  expect(shop.step("cart").state).toBe("open");
  shop.github.clearLogs();
  await shop.handle(shop.github.webhooks.last("pull_request"));
  expect(shop.github.writes).toEqual([]);
});

test("the App and the Action together make one report", async () => {
  const shop = await synced(STEPS, { latencyMs: 100 });
  shop.maintainer.push({ "src/pay.ts": "export {};" }, { branch: "work" });
  const { number } = shop.maintainer.openPull({ head: "work" });
  const event = shop.github.webhooks.last("pull_request");

  await Promise.all([shop.handle(event), shop.handle(event, { token: shop.repo.installationToken() })]);

  expect(shop.repo.issue(number).comments).toHaveLength(1);
});

test("one that touches no plan, output or step gets no comment", async () => {
  const shop = await synced(STEPS);
  await open(shop, { "README.md": "Better\n" });
  expect(shop.github.writes).toEqual([]);
});

test("work on the base branch since the pull request began is not taken for its doing", async () => {
  const shop = await synced(STEPS, { plan: { locked: true } });
  shop.maintainer.push({ "README.md": "Better\n" }, { branch: "work" });
  await shop.push({ [PLAN]: planText([...STEPS, { id: "refunds" }], { locked: true }) });

  expect((await open(shop, { "docs/a.md": "" })).verdict).toMatchObject({ passed: true, problems: [] });
});

test("a command on a pull request commits to its branch, checks outputs there and updates the report", async () => {
  const shop = await synced(STEPS);
  const [main, pull] = [shop.repo.head(), await open(shop, { "src/cart/index.ts": "export {};" })];

  expect(await shop.say(pull.number, "/project complete 1")).toEqual([expect.stringContaining("Completed")]);

  expect(shop.repo.head()).toBe(main);
  expect(shop.repo.file(PLAN, "work")).toContain("status: done");
  expect(pull.comments()[0]).toContain("0/2 → 1/2");
});

test("on a fork's pull request the reply gives the command to run locally", async () => {
  const shop = await synced(STEPS);
  const [main, pull] = [
    shop.repo.head(),
    await open(shop, { "src/cart/index.ts": "export {};" }, "none-stranger"),
  ];

  expect(await shop.say(pull.number, "/project complete 1")).toEqual([
    expect.stringContaining("`stepsync complete 1`"),
  ]);
  expect(shop.repo.head()).toBe(main);
});

test.each([
  [{ name: "Something easier" }, {}, "is reworded"],
  [{ status: "canceled" }, {}, "is canceled"],
  [{ outputs: [] }, {}, "loses the output"],
  [{ status: "done", waived: ["src/cart/"] }, {}, "waived"],
  [{ verify: "true" }, {}, "verify"],
  [{}, { deps: [] }, "no longer waits"],
])("%j %j fails a locked plan, and is listed for an unlocked one", async (first, second, words) => {
  for (const locked of [true, false]) {
    const pull = await open(await synced(STEPS, { plan: { locked } }), changed(first, second, { locked }));

    expect(pull.verdict.passed).toBe(!locked);
    expect(pull.comments()[0]).toMatch(new RegExp(`Weakened.*${words}`, "s"));
  }
});

test("a locked plan refuses commands that would weaken it, and cannot be unlocked or deleted in passing", async () => {
  const shop = await synced(STEPS, { plan: { locked: true } });

  expect(await shop.say(1, "/project complete 1 --force")).toEqual([expect.stringContaining("locked")]);
  expect((await open(shop, changed({}))).verdict.passed).toBe(false);
  expect((await shop.push({ [PLAN]: null }, { branch: "other" })).reviews[0].verdict.passed).toBe(false);
});

test("a waived output is not reported as found, however its path is spelt", async () => {
  const pull = await open(await synced(STEPS), changed({ status: "done", waived: ["./src/cart"] }));

  expect(pull.comments()[0]).toContain(": waived `./src/cart`");
  expect(pull.comments()[0]).not.toContain("found `src/cart/`");
});
