import { expect, test } from "vitest";
import { PLAN, planText, project } from "../support/project.ts";

const payload = ({ out }) =>
  JSON.parse(
    out
      .trimEnd()
      .split("\n")
      .at(-1)
      .replace(/^update_plan: /, ""),
  );

test("steps keep their order, and one that waits is never published as in progress", async () => {
  const repo = project({
    [PLAN]: planText([
      { id: "a", status: "done" },
      { id: "b", status: "in_progress", deps: ["a"], name: 'Say "你好"\ntwice' },
      { id: "c", status: "in_progress", deps: ["b"] },
      ...["pending", "blocked", "deferred", "canceled"].map((status) => ({ id: status, status })),
    ]),
  });
  const result = await repo.run("emit-update-plan");
  expect(result.out).toMatch(/^update_plan: \{.*\}\n$/);
  expect(payload(result).plan.map(({ status }) => status)).toEqual([
    "completed",
    "in_progress",
    ...Array(5).fill("pending"),
  ]);
  expect(await repo.json("emit-update-plan")).toEqual(payload(result));
});

test("--update-plan adds the line for the plan that changed", async () => {
  const repo = project({
    [PLAN]: planText([{ id: "a" }]),
    ".claude/projects/blog.yaml": planText([{ id: "b" }]),
  });
  const started = await repo.run("start", "blog/b", "--update-plan");
  expect(started.out).toContain("Started step 1");
  expect(payload(started)).toEqual({ plan: [{ step: "Build b", status: "in_progress" }] });
  expect((await repo.json("complete", "blog/b", "--update-plan")).updatePlan.plan[0].status).toBe(
    "completed",
  );
  expect(payload(await repo.run("remove", "shop/a", "--update-plan"))).toEqual({ plan: [] });

  const archived = await repo.run("archive", "--plan", "blog", "--update-plan");
  expect(archived).toMatchObject({ code: 0, out: expect.not.stringContaining("update_plan") });
});

test("--file names the plan to publish", async () => {
  const repo = project({ [PLAN]: planText([{ id: "a" }]), "other.yaml": planText([{ id: "b" }]) });
  const started = await repo.run("start", "b", "--file", "other.yaml", "--update-plan");
  expect(payload(started)).toEqual({ plan: [{ step: "Build b", status: "in_progress" }] });
  expect(payload(await repo.run("emit-update-plan", "--file", "other.yaml"))).toEqual(payload(started));
});

test("--update-plan is refused with --remote, where it would show a stale plan", async () => {
  const result = await project({ [PLAN]: planText([{ id: "a" }]) }).run(
    "start",
    "a",
    "--remote",
    "--update-plan",
  );
  expect(result).toMatchObject({ code: 2, err: expect.stringContaining("work tree's plan") });
});
