import { expect, test } from "vitest";
import { night, step } from "./night.ts";

test("the loop takes children before their parent, and phases in order", async () => {
  const steps = [
    step("cart", { phase: "One" }),
    step("pay", { phase: "Two", status: "in_progress", priority: "critical" }),
    step("card", { parent: "pay" }),
  ];
  const repo = night(steps, { order: "phases" });

  expect((await repo.loop("honest")).code).toBe(0);

  expect(repo.log()).toEqual(["cart", "card", "pay"].map((id) => `chore: complete ${id}: Build ${id}`));
});
