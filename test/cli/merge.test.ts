import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { CLI, ENV, PLAN, project, scratchFolder } from "../support/project.ts";

const BASE = `# The shop
steps:
  - id: a   # first
    status: in_progress
  - id: b
    status: in_progress
    checkpoint:
      done: |
        - half
  # the last
  - id: c
    status: in_progress

sessions: []
`;

/** Runs each side's commands on a branch of its own, and has git merge the two. */
async function merged(ours, theirs, { base = BASE, driver = "installed" } = {}) {
  const repo = project({ [PLAN]: base });
  await repo.run("init", "--action", "acme/stepsync@v1");
  if (driver === "not set up") repo.git("config", "--remove-section", "merge.stepsync");
  repo.commit();
  repo.git("branch", "theirs");
  for (const [branch, commands] of Object.entries({ theirs, main: ours })) {
    repo.git("switch", "-q", branch);
    for (const words of commands) expect((await repo.run(...words.split(" "))).code).toBe(0);
    repo.commit();
  }
  const bin = scratchFolder();
  if (driver === "installed")
    writeFileSync(join(bin, "stepsync"), `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`, {
      mode: 0o755,
    });
  const env = { ...ENV, PATH: bin + delimiter + ENV.PATH };
  const { status } = spawnSync("git", ["merge", "--no-edit", "theirs"], { cwd: repo.root, env });
  return { clean: status === 0, text: repo.read() };
}

/** The text that the same commands give when one person runs them all. */
async function inTurn(commands, base = BASE) {
  const repo = project({ [PLAN]: base });
  for (const words of commands) await repo.run(...words.split(" "));
  return repo.read();
}

describe("with the driver", () => {
  test.each([
    [["complete a Works"], ["complete b Too"]],
    [["save a --done x"], ["save b --done y", "save c --notes z"]],
    [
      ["add One", "complete c Works"],
      ["add Two --deps a", "add Three"],
    ],
    [["add One --after a"], ["add Two --after b"]],
    [["move c 1"], ["complete c Works"]],
    [["remove b"], ["complete a Works", "add-comment c Hello"]],
    [["add-comment a One"], ["add-comment a Two", "set-notes a Text"]],
  ])("%j and %j merge to the bytes that running both gives", async (ours, theirs) => {
    expect(await merged(ours, theirs)).toEqual({ clean: true, text: await inTurn([...ours, ...theirs]) });
  });

  test.each([
    ["CRLF, a BOM and no final newline", `\uFEFF${BASE.trimEnd().replaceAll("\n", "\r\n")}`],
    ["no sessions", BASE.replace("\nsessions: []\n", "")],
    ["earlier sessions", BASE.replace(" []", "\n- date: 2026-05-01\n  summary: Planned\n# end")],
    ["a step on each line", "steps:\n- {id: a, status: doing}\n- {id: c, status: doing}\n"],
  ])("sessions and steps added on both sides merge in a file with %s", async (_, base) => {
    const [ours, theirs] = [
      ["save a --done x", "add One"],
      ["save c --done y", "add Two"],
    ];
    expect(await merged(ours, theirs, { base })).toEqual({
      clean: true,
      text: await inTurn([...ours, ...theirs], base),
    });
  });

  test.each([
    ["complete b", "cancel b"],
    ["complete b", "save b --done more"],
    ["remove b", "set-notes b Needed"],
    ["add One --id same", "add Two --id same"],
  ])("%j and %j conflict in that step alone", async (ours, theirs) => {
    const { clean, text } = await merged([ours, "save a --done x"], [theirs, "save c --done y"]);
    expect(clean).toBe(false);
    expect(text.match(/^<{7} ours$/gm)).toHaveLength(1);
    const resolved = parse(text.replace(/^<{7}.*\n|^={7}\n[\s\S]*?^>{7}.*\n/gm, ""));
    expect(resolved.steps.find(({ id }) => id === "c").checkpoint).toEqual({ done: "y" });
  });

  test("two different reorderings conflict", async () => {
    expect((await merged(["move c 1"], ["move a 2"])).clean).toBe(false);
  });
});

describe.each(["not set up", "not installed"])("where the driver is %s", (driver) => {
  test("completing neighbouring steps, or completing one and saving another, merges cleanly", async () => {
    const [ours, theirs] = [["complete a Works", "complete c Too"], ["save b --done more"]];
    expect(await merged(ours, theirs, { driver })).toEqual({
      clean: true,
      text: await inTurn([...ours, ...theirs]),
    });
  });

  test("saving different steps conflicts in sessions only", async () => {
    const { clean, text } = await merged(["save b --done x"], ["save c --done y"], { driver });
    const [steps, sessions] = text.split("sessions:");
    expect(clean).toBe(false);
    expect(parse(steps).steps).toMatchObject([
      {},
      { checkpoint: { done: "x\n" } },
      { checkpoint: { done: "y" } },
    ]);
    expect(sessions).toContain("<<<<<<<");
  });

  test("one id added in two places merges, and is then reported with both lines", async () => {
    const { clean, text } = await merged(["add One --id step-7 --after a"], ["add Two --id step-7"], {
      driver,
    });
    expect(clean).toBe(true);
    expect((await project({ [PLAN]: text }).run("check")).out).toContain(
      ':16: The id "step-7" is also used on line 5',
    );
  });
});
