import { expect, test } from "vitest";
import { parse } from "yaml";
import { hub, synced } from "../support/hub.ts";
import { PLAN, planText, project } from "../support/project.ts";

const WIDE = ".claude/projects/后台（二期）.yaml";
const STEPS = [{ id: "步骤１" }, { id: "ＡＰＩ" }, { id: "caf\u0065\u0301" }, { id: "x²" }, { id: "x2" }];

test.each([
  [["后台（二期）/步骤１"], "步骤１"],
  [["后台(二期)/步骤1"], "步骤１"],
  [["后台（二期）／步骤１"], "步骤１"],
  [["步骤1", "--plan", "后台(二期)"], "步骤１"],
  [["api", "--plan", "后台（二期）"], "ＡＰＩ"],
  [["后台（二期）/caf\u00E9"], "caf\u0065\u0301"],
  [["后台（二期）/x²"], "x²"],
  [["后台（二期）/x2"], "x2"],
])("%j names the step %s", async (words, id) => {
  const repo = project({ [WIDE]: planText(STEPS), [PLAN]: planText([{ id: "cart" }]) });
  expect((await repo.json("start", ...words)).step).toMatchObject({ id, status: "in_progress" });
});

test("on the issue of a step with full-width names, a comment and a closing work", async () => {
  const repo = hub({ [WIDE]: planText(STEPS), [PLAN]: planText([{ id: "cart" }]) });
  await repo.sync();
  const { number } = repo.step("步骤１");

  expect(await repo.say(number, "/project start")).toEqual([expect.stringContaining("Started")]);
  repo.maintainer.close(number);
  await repo.handle(repo.github.webhooks.last("issues"));

  expect(parse(repo.plan(WIDE)).steps[0].status).toBe("done");
  expect(repo.step("步骤１").state).toBe("closed");
});

test("on a step's issue, another plan's step is not taken for a summary", async () => {
  const blog = ".claude/projects/blog.yaml";
  const repo = await synced([{ id: "cart" }], { files: { [blog]: planText([{ id: "post" }]) } });

  await repo.say(repo.step("cart").number, "/project complete blog/post");

  expect([PLAN, blog].map((path) => parse(repo.plan(path)).steps[0].status)).toEqual([undefined, "done"]);
});
