import { expect, test } from "vitest";
import { parse } from "yaml";
import { synced } from "../support/hub.ts";
import { PLAN, planText, project } from "../support/project.ts";

function shop(owner, settings) {
  const repo = project({ [PLAN]: planText([{ id: "pay", owner }]) });
  for (const [key, value] of Object.entries(settings)) repo.git("config", key, value);
  return repo;
}
const ANA = { "user.name": "Ana Díaz" };

test.each([
  ["ana", ANA],
  ["@Ana", ANA],
  ["adiaz", ANA],
  ["ana-diaz", ANA],
  ["ana díaz", ANA],
  ["octo", { ...ANA, "user.email": "12+octo@users.noreply.github.com" }],
  ["@octo", { ...ANA, "github.user": "octo" }],
  ["Ana Díaz", { ...ANA, "github.user": "octo" }],
  ["octo", { ...ANA, "user.email": "octo@example.com" }],
])("the step of %s is started by %j, and keeps its owner", async (owner, settings) => {
  for (const words of ["start pay", "next --start", "set pay status doing", "save pay --done Form"]) {
    const repo = shop(owner, settings);
    expect((await repo.run(...words.split(" "))).code, words).toBe(0);
    expect(parse(repo.read()).steps[0]).toMatchObject({ status: "in_progress", owner });
  }
});

test.each([
  ["ben", ANA, {}],
  ["ana", { ...ANA, "github.user": "octo" }, {}],
  ["Ana Lopez", ANA, {}],
  ["ana", ANA, { STEPSYNC_OWNER: "bot1" }],
  ["claude two", ANA, { STEPSYNC_OWNER: "claude" }],
  ["agent 2", { "user.name": "agent" }, {}],
])("the step of %s is not for %j with %j", async (owner, settings, env) => {
  const { err } = await shop(owner, settings).runWith({ env }, "start", "pay");
  expect(err).toContain(`It belongs to ${owner}.`);
});

test("a login that git knows is recorded as the owner", async () => {
  const repo = shop(undefined, { ...ANA, "github.user": "octo" });
  expect((await repo.json("start", "pay")).owner).toBe("octo");
});

test.each(["@ben", "Ben Okafor"])("ben starts the step of %s in a comment", async (owner) => {
  const shop = await synced([{ id: "pay", owner }]);
  const [reply] = await shop.say(shop.step("pay").number, "/project start", "write-ben");
  expect(reply).toContain("Started");
  expect(parse(shop.plan()).steps[0]).toMatchObject({ status: "in_progress", owner });
});

test.each([["--start"], []])("next %s says whose the ready steps are", async (...flags) => {
  const { out, err } = await shop("ana", {}).run("next", ...flags, "--owner", "bot1");
  expect(out + err).toMatch(/step 1 \(Build pay\) belongs to ana.*\n.*start pay --force/);
});

test.each(["start pay", "complete pay", "remove cart", "archive", "next --start"])(
  "the refusal of `%s` offers --force to a person, and to no agent",
  async (command) => {
    const repo = project({
      [PLAN]: planText([
        { id: "cart", owner: "ben" },
        { id: "pay", deps: ["cart"] },
      ]),
    });
    const refusal = (env) => repo.runWith({ env }, ...command.split(" "));
    expect(await refusal({})).toMatchObject({ code: 1, err: expect.stringContaining("--force") });
    for (const env of [{ STEPSYNC_OWNER: "bot1" }, { CLAUDECODE: "1" }])
      expect(await refusal(env)).toMatchObject({ code: 1, err: expect.not.stringContaining("--force") });
  },
);
