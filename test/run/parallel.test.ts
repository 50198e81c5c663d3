import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { night, step } from "./night.ts";

/** Goes on only when `count` runs have started, so it never ends in a serial loop. */
const meet = (count) => `until [ $(wc -l < "$OUT/runs") -ge ${count} ]; do sleep 0.02; done`;

test("independent steps run at once in their own worktrees, and their plan changes all land", async () => {
  const ids = ["cart", "pay", "ship"];
  const repo = night([...ids.map((id) => step(id)), step("launch", { deps: ids })]);
  const agent = `${meet(3)}; pwd >> "$OUT/folders"; ls *.txt > "$OUT/saw-$STEP"
    case $STEP in cart|pay|ship) stepsync add-comment launch "From $STEP"; stepsync add Docs --outputs docs.txt;; esac
    honest`;

  expect((await repo.loop(agent, "--parallel", "3")).code).toBe(0);

  expect(new Set(repo.noted("folders").trim().split("\n")).size).toBe(5);
  expect([repo.noted("saw-pay"), repo.noted("saw-launch")]).toEqual([
    "",
    expect.stringMatching(/cart.*pay.*ship/s),
  ]);
  expect(
    repo
      .log()
      .map((subject) => subject.split(":", 2).join(":"))
      .sort(),
  ).toEqual(["cart", "docs", "launch", "pay", "ship"].map((id) => `chore: complete ${id}`));
  expect(repo.step("launch").comments).toHaveLength(3);
  expect([repo.dirt(), readdirSync(repo.root).includes(".stepsync-worktrees")]).toEqual(["", false]);
});

const afterCart = `[ $STEP = cart ] || until git log --format=%s stepsync/shop | grep -q cart; do sleep 0.02; done`;

test("a conflict holds the step and names a branch with its work", async () => {
  const repo = night([step("cart"), step("pay")], { files: { "index.txt": "empty\n" } });

  const { code, out } = await repo.loop(`${afterCart}; echo $STEP > index.txt; honest`, "--parallel", "2");

  const [branch] = /stepsync-conflict\/pay-\w+/.exec(repo.step("pay").hold);
  expect([code, await repo.states()]).toEqual([1, { cart: "done", pay: "held" }]);
  expect(out).toContain(`in index.txt, and is on the branch ${branch}`);
  expect(repo.git("diff", "--name-only", "main", branch)).toBe("index.txt\npay.txt");
  expect([repo.read("index.txt"), repo.dirt()]).toEqual(["cart\n", ""]);
});

test("a claim is checked on the merged work", async () => {
  const repo = night([step("cart"), step("pay", { verify: "test ! -f cart.txt" })]);
  await repo.loop(`${afterCart}; honest`, "--parallel", "2", "--max-runs", "2");
  expect(await repo.states()).toEqual({ cart: "done", pay: "in_progress" });
});

test("changes in the loop's own work tree are kept, but finish no step; so are ignored outputs", async () => {
  const repo = night([step("cart"), step("pay", { deps: ["cart"] })], {
    files: { ".gitignore": "cart.txt\n" },
  });
  const stray = `cd ../..; echo note > stray.txt; stepsync complete pay --force; git commit -qam Sneak`;

  const { out } = await repo.loop(`honest; ${stray}`, "--parallel", "2", "--max-runs", "1");

  expect(await repo.states()).toEqual({ cart: "in_progress", pay: "blocked" });
  expect([repo.read("stray.txt"), repo.read("cart.txt"), repo.dirt()]).toEqual([
    "note\n",
    "good\n",
    "?? stray.txt",
  ]);
  expect(out).toContain("changed outside a run");
});

test("--step leaves the other steps alone, and succeeds once its own is done", async () => {
  const repo = night([step("cart"), step("pay"), step("ship", { deps: ["cart"] })]);

  expect((await repo.loop("honest", "--step", "ship")).code).toBe(1);
  expect((await repo.loop("honest", "--step", "shop/pay", "--parallel", "2")).code).toBe(0);

  expect(repo.runs()).toEqual(["pay"]);
});
