import { expect, test } from "vitest";
import { COMMANDS } from "../../shared/commands/table.ts";
import { PLAN, planText, project } from "../support/project.ts";

const shop = () =>
  project({
    "cart.ts": "export const cart = [];\n",
    [PLAN]: planText([
      { id: "cart", status: "done", outputs: ["cart.ts", "gone.ts"], summary: "Works" },
      { id: "docs" },
      { id: "pay", status: "blocked", deps: ["cart"] },
      { id: "ship", deps: ["pay", { id: "docs", type: "related" }] },
      { id: "gift", status: "canceled" },
      { id: "tax", hold: "legal" },
    ]),
  });
const ids = ({ plans }) => plans[0].steps.map(({ id }) => id);

test("status is the default command", async () => {
  expect((await shop().run()).out.split("\n")).toEqual([
    "shop: 1/5 done, 1 unchecked, 1 canceled",
    "✅ 1. Build cart [cart] · done, unchecked, ⚠️ missing `gone.ts`",
    "     Summary: Works",
    "⬜ 2. Build docs [docs] · ready",
    "⬜ 3. Build pay [pay] · ready",
    "🔴 4. Build ship [ship] · blocked, waits on 3",
    "🚫 5. Build gift [gift] · canceled",
    "⏸️ 6. Build tax [tax] · held: legal",
    "Next: `stepsync start pay`",
    "",
  ]);
});

test("status --json has the documented shape", async () => {
  const [{ steps, ...plan }] = (await shop().json("status")).plans;
  expect(plan).toEqual({ name: "shop", path: PLAN, done: 1, total: 5 });
  expect(steps[3]).toEqual({
    number: 4,
    id: "ship",
    name: "Build ship",
    status: "pending",
    state: "blocked",
    deps: ["pay", "docs"],
    waitsOn: ["pay"],
    missingOutputs: [],
  });
});

test("a step that still says blocked is ready everywhere once its dependencies are done", async () => {
  const repo = shop();
  expect(ids(await repo.json("ready"))).toEqual(["docs", "pay"]);
  expect((await repo.run("brief")).out).toContain("stepsync start pay");
  expect(ids(await repo.json("blocked"))).toEqual(["ship"]);
  expect((await repo.json("show", "pay")).step).toMatchObject({ status: "blocked", state: "ready" });
  expect((await repo.run("show")).out).toMatch(/Ready\n.*docs.*\n.*pay.*\n\nWaiting on dependencies/);
});

test("next is the head of the longest chain, then the step in progress, then nothing", async () => {
  const repo = shop();
  expect((await repo.run("next")).out).toContain("step 3 (Build pay), because it heads the longest chain");
  await repo.run("next", "--start");
  expect(await repo.json("next")).toMatchObject({ step: { id: "pay" }, reason: "it is in progress" });
  expect((await repo.json("next", "--start", "--owner", "second")).step.id).toBe("docs");
  expect((await repo.run("next", "--start", "--owner", "third")).code).toBe(1);
});

test("show prints outputs' text only when asked", async () => {
  const repo = shop();
  expect((await repo.run("show", "1")).out).not.toContain("export const");
  expect((await repo.run("show", "1", "--outputs")).out).toContain("export const cart");
});

test("graph tells gating from related dependencies", async () => {
  expect((await shop().json("graph")).mermaid).toMatch(/s3 --> s4\n\s+s2 -\.-> s4/);
});

test("plan text cannot drive the terminal", async () => {
  const repo = project({ [PLAN]: planText([{ id: "a", name: "\u001b[2Jwiped" }]) });
  expect((await repo.run()).out).toContain("�[2Jwiped");
});

test("help lists every command, and explains one", async () => {
  const repo = project();
  const { out } = await repo.run("--help");
  for (const { name, spellingOf } of COMMANDS)
    expect(out).toMatch(spellingOf ? new RegExp(`Also: .*${name}`) : `\n  ${name} `);
  expect((await repo.run("save", "--help")).out).toContain("--remaining TEXT");
  expect(await repo.run()).toMatchObject({ code: 0, out: expect.stringContaining("There is no plan yet") });
});

test.each(["--json=true", "--JSON"])("%s means --json, for answers and for refusals", async (flag) => {
  const repo = shop();

  expect((await repo.run("ready", flag)).out).toBe((await repo.run("ready", "--json")).out);
  expect(JSON.parse((await repo.run("show", "nowhere", flag)).out).error).toContain("There is no step");
});

test("the hint for an archived plan quotes its name", async () => {
  const repo = project({ ".claude/projects/archive/my shop.yaml": planText([{ id: "cart" }]) });

  expect((await repo.run("status", "--plan", "my shop")).err).toContain("`restore 'my shop'`");
});
