import { expect, test } from "vitest";
import { parse } from "yaml";
import { PLAN, planText } from "../support/project.ts";
import { protectedWithClone } from "../support/served.ts";

const STEPS = [{ id: "cart" }, { id: "mail" }];

async function cloned(files = { [PLAN]: planText(STEPS) }) {
  const { shop, local } = await protectedWithClone(files);
  await local.runWith({ env: shop.env }, "sync");
  /** Gives a command that becomes pending, and fetches it. */
  async function onGitHub(...argv) {
    expect(await local.runWith({ env: shop.env }, ...argv, "--remote")).toMatchObject({ code: 0 });
    local.git("fetch", "-q");
  }
  const shown = async () => (await local.json("export")).steps[0];
  return { local, onGitHub, shown, stored: () => parse(local.read()).steps[0] };
}

test("a pending hold stops a step that the clone had started, until it is released", async () => {
  const { local, onGitHub } = await cloned();
  await local.run("start", "mail");
  await onGitHub("hold", "mail", "legal said no");

  expect((await local.states()).mail).toBe("held");
  for (const verb of ["complete", "start"])
    expect(await local.run(verb, "mail")).toMatchObject({
      code: 1,
      err: expect.stringContaining("legal said no"),
    });
  for (const words of [["release"], ["start", "--force"]])
    expect(await local.run(...words, "mail")).toMatchObject({
      code: 1,
      err: expect.stringContaining("--remote"),
    });

  await onGitHub("start", "cart");
  await onGitHub("release", "mail");
  expect((await local.states()).mail).toBe("in_progress");
});

test("a pending release still counts once the clone has started the step", async () => {
  const { local, onGitHub } = await cloned({ [PLAN]: planText([{ id: "cart", hold: "Legal" }]) });
  await onGitHub("release", "cart");

  for (const verb of ["start", "complete"]) expect(await local.run(verb, "cart")).toMatchObject({ code: 0 });
});

test("the later of a clone's checkpoint and a pending one is shown, and the notes of both reach the summary", async () => {
  const { local, onGitHub, shown, stored } = await cloned();
  await local.run("save", "cart", "--done", "Lines", "--remaining", "Tax", "--notes", "Use cents");
  await onGitHub("save", "cart", "--done", "Totals", "--notes", "Round each line");
  const notes = "Use cents\nRound each line";

  for (const _ of ["worked out", "cached"])
    expect((await shown()).checkpoint).toEqual({ done: "Totals", remaining: "Tax", notes });

  await local.run("save", "cart", "--done", "Coupons");
  expect((await shown()).checkpoint).toEqual({ done: "Coupons", remaining: "Tax", notes });

  await local.run("complete", "cart");
  expect(stored().summary.trim()).toBe(notes);
});

test("a save in the clone keeps the parts of the pending checkpoint that it leaves out", async () => {
  const { local, onGitHub, shown } = await cloned();
  await onGitHub("save", "cart", "--done", "Lines", "--notes", "Use cents");

  await local.run("save", "cart", "--done", "Totals");

  expect((await shown()).checkpoint).toEqual({ done: "Totals", notes: "Use cents" });
});

test("completing a step in the clone keeps the owner and day of its pending start", async () => {
  const { local, onGitHub, shown, stored } = await cloned();
  await onGitHub("start", "cart", "--owner", "ben");
  const { started } = await shown();

  await local.run("complete", "cart");

  expect(started).toMatch(/^\d{4}-/);
  expect(stored()).toMatchObject({ status: "done", owner: "ben", started });
});

test("with several plans, the pending steps are named with their plans", async () => {
  const { local, onGitHub } = await cloned({
    [PLAN]: planText(STEPS),
    ".claude/projects/app.yaml": planText([{ id: "form" }]),
  });
  await onGitHub("complete", "shop/cart");
  await onGitHub("complete", "app/form");

  expect((await local.run("status")).out).toContain(
    'step 1 (Build form) of "app" is done, step 1 (Build cart) of "shop" is done',
  );
});
