import { expect, test } from "vitest";
import { PLAN, planText, project } from "../support/project.ts";

/** A branch on which the plan went from `before` to `after`. */
function changed(before, after) {
  const repo = project({ [PLAN]: before });
  repo.commit();
  repo.git("switch", "-qc", "work");
  repo.write({ [PLAN]: after });
  return repo;
}
const check = (repo, ...more) => repo.run("check", "--base", "main", ...more);

test("a step newly marked done without its output fails on its line; one done earlier only warns", async () => {
  const old = { id: "old", status: "done", outputs: ["lost.ts"] };
  const types = { id: "types", status: "pending", outputs: ["src/types.ts"] };
  const repo = changed(planText([old, types]), planText([old, { ...types, status: "done" }]));
  expect(await repo.json("check", "--base", "main")).toMatchObject({
    passed: false,
    problems: [
      { severity: "warning", line: 5 },
      { severity: "error", line: 9, cause: expect.stringContaining("src/types.ts") },
    ],
  });
  expect((await repo.run("check")).code).toBe(0);
  repo.write({ "src/types.ts": "export {};" });
  expect((await check(repo)).code).toBe(0);
});

const PAY = { id: "pay", deps: ["cart"], outputs: ["pay.ts"], verify: "npm test", notes: "By card" };

test.each([
  [undefined, "is removed"],
  [{ status: "canceled" }, "is canceled"],
  [{ name: "Less" }, "is reworded"],
  [{ notes: "Somehow" }, "has its notes reworded"],
  [{ outputs: [] }, "loses the output pay.ts"],
  [{ waived: ["./pay.ts"] }, "has the output pay.ts waived"],
  [{ deps: [] }, 'no longer waits on "cart"'],
  [{ verify: "true" }, "loses or changes its verify command"],
])("the weakening %j fails a locked plan, and is listed for another", async (fields, what) => {
  for (const locked of [true, false]) {
    const after = [{ id: "cart" }, ...(fields ? [{ ...PAY, ...fields }] : [])];
    const repo = changed(planText([{ id: "cart" }, PAY], { locked }), planText(after, { locked }));
    expect(await check(repo)).toMatchObject({
      code: Number(locked),
      out: expect.stringContaining(`"pay" ${what}`),
    });
  }
});

test("a locked plan can be renamed, but that hides no weakening", async () => {
  const steps = [{ id: "a", status: "done", outputs: ["lost.ts"] }, { id: "b" }, { id: "c" }];
  const text = planText(steps, { locked: true });
  const repo = changed(text, text);
  repo.git("mv", PLAN, ".claude/projects/store.yaml");
  expect((await check(repo)).code).toBe(0);
  repo.write({ ".claude/projects/store.yaml": planText(steps) });
  expect(await check(repo)).toMatchObject({ code: 1, out: expect.stringContaining("The lock is removed") });
  repo.git("rm", "-qf", ".claude/projects/store.yaml");
  expect(await check(repo)).toMatchObject({ code: 1, out: expect.stringContaining("removed or archived") });
});

test("a change is not blamed for later work on the base, or for a plan that was invalid already", async () => {
  const repo = project({
    [PLAN]: planText([{ id: "a" }], { locked: true }),
    ".claude/projects/bad.yaml": "[",
  });
  repo.commit();
  repo.git("branch", "work");
  await repo.run("add", "Later", "--plan", "shop");
  repo.commit();
  repo.git("switch", "-q", "work");
  expect(await check(repo)).toMatchObject({ code: 0, out: expect.stringContaining("0 errors, 1 warning") });
  expect((await repo.run("check", "--base", "nowhere")).code).toBe(2);
});

test("verify commands run only when asked for, and with --base only for newly done steps", async () => {
  const old = { id: "old", status: "done", verify: "echo broken; exit 3" };
  const repo = changed(
    planText([old]),
    planText([old, { id: "new", status: "done", verify: "echo yes > ran" }]),
  );
  expect((await repo.run("check")).code).toBe(0);
  expect(() => repo.read("ran")).toThrow();
  expect((await check(repo, "--verify")).code).toBe(0);
  expect(repo.read("ran")).toBe("yes\n");
  const all = await repo.run("check", "--verify");
  expect(all).toMatchObject({ code: 1, out: expect.stringContaining("exit code 3:\nbroken") });
});

test("check --verify says whether any command ran", async () => {
  const steps = [
    { id: "cart", status: "done", verify: "true" },
    { id: "pay", verify: "false" },
  ];
  const repo = changed(planText(steps), planText(steps));
  expect((await repo.run("check", "--verify")).out).toContain("Ran the verify commands of 1 done step.");
  expect((await repo.json("check", "--verify")).verifyRan).toEqual(["shop/cart"]);
  expect((await check(repo, "--verify")).out).toContain("No verify command ran: no newly done step has one.");
});
