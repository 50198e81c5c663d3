import { expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { synced } from "../support/hub.ts";
import { PLAN, planText, project } from "../support/project.ts";

const STEPS = [
  { id: "old", status: "done", finished: "2025-12-25" },
  { id: "typed", status: "done" },
  { id: "cart", status: "done", owner: "ana", finished: "2025/12/26", phase: "One", labels: ["api"] },
  { id: "pay", status: "in_progress", owner: "@maintainer", started: "2025-12-29", labels: ["API", "ui"] },
  { id: "gift", status: "canceled" },
  { id: "tax", hold: "Legal", phase: "One" },
  { id: "ship", deps: ["tax"], owner: "Ana Diaz" },
  { id: "launch", deps: ["ship", "gift"] },
];

function shop(steps = STEPS, plan = {}) {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date(2026, 0, 1, 12) });
  onTestFinished(() => void vi.useRealTimers());
  return project({ [PLAN]: planText(steps, plan) });
}

test("report says what finished, who is on what, and what is stuck", async () => {
  expect((await shop().run("report")).out).toBe(`shop: 3/7 done, 3 unchecked, 1 canceled

Finished in the last 7 days
✅ step 3 (Build cart) · ana, 2025-12-26 · Evidence: unchecked.
Left out for lack of a date: 1 done step.

In progress
🔵 step 4 (Build pay) · @maintainer, since 2025-12-29 (3 days)

Stuck
⏸️ step 6 (Build tax) · held: Legal · holds up 2 steps: step 7 (Build ship), step 8 (Build launch)
🚫 step 5 (Build gift) · canceled, but still a dependency · holds up 1 step: step 8 (Build launch)
`);
  expect((await shop().json("report", "--days", "8")).plans[0]).toMatchObject({
    finished: [{ id: "cart" }, { id: "old" }],
    stuck: [{ id: "tax", holdsUp: ["ship", "launch"] }, { id: "gift" }],
  });
});

test("the days follow a step's status and owner", async () => {
  const repo = shop();
  const days = async (...words) => {
    await repo.run(...words);
    const { started, finished } = parse(repo.read()).steps[3];
    return [started, finished];
  };
  expect(await days("start", "pay")).toEqual(["2025-12-29", undefined]);
  expect(await days("assign", "pay", "ben")).toEqual(["2026-01-01", undefined]);
  expect(await days("complete", "pay")).toEqual(["2026-01-01", "2026-01-01"]);
  expect(await days("reopen", "pay")).toEqual([undefined, undefined]);
});

test("show names all that a step holds up, through phases and parents too", async () => {
  const steps = [
    { id: "a", phase: "One" },
    { id: "b", phase: "One" },
    { id: "c", phase: "Two" },
    { id: "d", parent: "c" },
  ];
  expect((await shop(steps, { order: "phases" }).json("show", "a")).step.holdsUp).toEqual(["c", "d"]);
  expect((await shop().run("show", "tax")).out).toContain(
    "Holds up: step 7 (Build ship), step 8 (Build launch)",
  );
});

test.each([
  ["status --owner @Ana", ["cart", "ship"]],
  ["status --owner me", ["pay"]],
  ["blocked --owner=", ["launch"]],
  ["show --phase one", ["cart", "tax"]],
  ["status --label api", ["cart", "pay"]],
  ["status --label api,ui", ["pay"]],
  ["status --label api --phase One", ["cart"]],
])("%s", async (words, ids) => {
  expect((await shop().json(...words.split(" "))).plans[0].steps.map(({ id }) => id)).toEqual(ids);
});

test("the tracking issue has it in short, and needs no write as days pass", async () => {
  const shop = await synced(STEPS);
  const { body, number } = shop.tracking();
  expect(body).toMatch(/Build pay #\d+ · .*maintainer, since 2025-12-29/);
  expect(body).toMatch(/### Stuck\n\n.*Build tax #\d+ · held: Legal · holds up 2 steps/);
  expect(body).toMatch(/### Finished last\n\n.*Build cart #\d+ · ana, 2025-12-26/);
  expect((await shop.say(number, "/project report", "none-stranger"))[0]).toContain("(3 days)");

  await shop.github.clock.sleep(30 * 86_400_000);
  await shop.expectSettled();
});
