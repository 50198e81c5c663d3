import { describe, expect, test } from "vitest";
import { synced } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";

const many = (length, more = {}) => Array.from({ length }, (_, index) => ({ id: `s${index + 1}`, ...more }));
const timeoutsOf = ({ github }) => github.faults.struck.filter(({ kind }) => kind === "query-timeout").length;

describe("a query that times out each time", () => {
  test.each([
    ["270 issues", 270, { nodes: 20_000, shape: "502", takesMs: 10_000 }, 4],
    ["one page of 100 sub-issues", 100, { nodes: 5000, shape: "504", takesMs: 10_000 }, 4],
    ["even 30 issues, at once", 40, { nodes: 2000, shape: "200" }, 8],
  ])("is asked for in smaller parts: %s", async (_, size, timeouts, mostTimeouts) => {
    const shop = await synced(many(size), { limits: false });
    const last = shop.step(`s${size}`);
    shop.maintainer.push({ [PLAN]: planText([...many(size - 1), { id: `s${size}`, name: "Renamed" }]) });
    shop.github.faults.timeouts = timeouts;

    const { reconciled } = await shop.catchUp();

    expect(reconciled.unfinished).toBeUndefined();
    expect(shop.repo.issue(last.number).title).toBe("Renamed");
    expect(reconciled.writes.map(({ kind }) => kind)).not.toContain("create");
    expect(timeoutsOf(shop)).toBeGreaterThan(0);
    expect(timeoutsOf(shop)).toBeLessThanOrEqual(mostTimeouts);
  });

  test("in smaller pages, a lost command is still found behind 20 newer threads", async () => {
    const shop = await synced(many(2), { limits: false });
    const comment = shop.maintainer.comment(1, "/project status");
    for (let index = 0; index < 20; index++) {
      await shop.github.clock.sleep(1000);
      shop.maintainer.openIssue({ title: "Typo" });
    }
    shop.github.faults.next("failed-read", { shape: "502", times: 5 });

    await shop.sync();

    expect(shop.repliesTo(1, comment)).toHaveLength(1);
  });

  test("writes shrink after a timeout that comes with status 200", async () => {
    const shop = await synced(many(30), { limits: false });
    shop.maintainer.push({ [PLAN]: planText(many(30, { notes: "New" })) });
    const { faults } = shop.github;
    shop.github.beforeRequest(({ isWrite }) => {
      faults.timeouts = isWrite ? { aliases: 12, shape: "200" } : undefined;
    });

    const { warnings } = await shop.sync();

    expect([warnings, timeoutsOf(shop)]).toEqual([[], 1]);
    expect(shop.steps().filter(({ body }) => body.includes("New"))).toHaveLength(30);
  });
});

test.each([
  ["502", 9],
  ["401", 5],
])("while every read fails with %s, each of the engine's %i tries is one request", async (shape, tries) => {
  const shop = await synced(many(3));
  shop.github.faults.next("failed-read", { shape, times: 1000 });

  await expect(shop.sync()).rejects.toThrow("GitHub:");

  expect(shop.github.requests).toHaveLength(tries);
});

test("an outage that outlasts the App's patience fails the job, and is not taken for a limit to wait out", async () => {
  const shop = await synced(many(3));
  shop.github.faults.next("failed-read", { shape: "502", times: 1000 });

  await expect(shop.sync({ patienceMs: 2000 })).rejects.toMatchObject({ kind: "uncertain" });

  expect(shop.github.requests).toHaveLength(5);
});

test.each([
  ["for the whole document", 200, () => ({ errors: [{ message: "That input is not enabled here." }] })],
  ["with a status", 400, () => ({ message: "Bad Request" })],
  ["for its own write", 200, (w) => ({ errors: [{ type: "UNPROCESSABLE", path: [w], message: "No." }] })],
  ["as forbidden", 200, (w) => ({ errors: [{ type: "FORBIDDEN", path: [w], message: "In preview." }] })],
])("where `stateInput` is refused %s, `closeIssue` closes the issue", async (_, status, refusal) => {
  const shop = await synced(many(2));
  let refusals = 0;
  const { fetch } = shop.github;
  shop.github.fetch = async (url, init) => {
    const { variables = {} } = JSON.parse(init.body ?? "{}");
    const alias = Object.keys(variables).find((name) => variables[name].stateInput);
    if (!alias) return fetch(url, init);
    refusals++;
    return Response.json(refusal(alias), { status });
  };

  const { warnings } = await shop.push({
    [PLAN]: planText([
      { id: "s1", status: "done" },
      { id: "s2", status: "canceled" },
    ]),
  });

  expect(shop.steps().map(({ stateReason }) => stateReason)).toEqual(["completed", "not_planned"]);
  expect([warnings, refusals]).toEqual([[], 1]);
  await shop.expectSettled();
});
