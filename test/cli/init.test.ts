import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { SKILL } from "../../cli/setup/skill.ts";
import {
  SCHEDULE_PATH,
  SCHEDULE_TEXT,
  stepsText,
  WORKFLOW_PATH,
  workflowText,
} from "../../cli/setup/workflow.ts";
import manifest from "../../package.json" with { type: "json" };
import { BUILD, PLAN, planText, project } from "../support/project.ts";

const ACTION = ["--action", "acme/stepsync@v1"];

test("init gives a plan that works, and a workflow that runs a copy of the Action; again, it changes nothing", async () => {
  const repo = project({ ".gitignore": "dist\n" });
  expect((await repo.spawn(["init", "--agent", "claude,codex"])).code).toBe(0);
  repo.commit();
  const [checkout, { uses }] = parse(repo.read(WORKFLOW_PATH)).jobs.stepsync.steps;
  const main = join(uses, parse(repo.read(`${uses}/action.yml`)).runs.main);
  expect(repo.git("ls-files", checkout.with["sparse-checkout"])).toContain(main);
  expect(repo.read(main) === readFileSync(join(BUILD, "action/dist/index.cjs"), "utf8")).toBe(true);

  expect((await repo.spawn(["init", "--agent", "claude,codex"])).out).toBe("Everything is set up already.\n");
  expect(repo.git("status", "--porcelain")).toBe("");
  await repo.run("add", "Cart");
  expect(await repo.states()).toEqual({ cart: "ready" });
  expect((await repo.run("check")).out).toContain("1 plan: 0 errors, 0 warnings");
});

test("--action needs no checkout or copy, and replaces only a workflow that the user has not changed", async () => {
  const repo = project();
  await repo.run("init", ...ACTION);
  await repo.run("init", "--action", "acme/stepsync@v2");
  await repo.run("init");
  const { jobs, permissions } = parse(repo.read(WORKFLOW_PATH));
  expect(jobs.stepsync.steps).toEqual([{ uses: "acme/stepsync@v2" }]);
  expect([permissions, jobs.stepsync.permissions]).toEqual([
    {},
    { contents: "write", issues: "write", "pull-requests": "write" },
  ]);
  expect(existsSync(join(repo.root, ".github/actions"))).toBe(false);

  const edited = repo.read(WORKFLOW_PATH).replace("ubuntu-latest", "self-hosted");
  repo.write({ [WORKFLOW_PATH]: edited });
  expect((await repo.run("init", ...ACTION)).out).toContain("has your changes");
  expect(repo.read(WORKFLOW_PATH)).toBe(edited);
});

const RELEASED = readFileSync("test/cli/fixtures/workflow-0.1.0.yml", "utf8");
const PUBLISHED = ACTION[1];
const onWindows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

test.each([
  ["a published Action", RELEASED, workflowText(PUBLISHED)],
  ["the copy", RELEASED.replace(stepsText(PUBLISHED), stepsText()), workflowText()],
  ["a BOM, CRLF and a blank line", onWindows(`${RELEASED}\n`), onWindows(workflowText(PUBLISHED))],
])("init upgrades the workflow of 0.1.0 with %s", async (_, text, upgraded) => {
  const repo = project({ [WORKFLOW_PATH]: text });
  expect((await repo.spawn(["init"])).code).toBe(0);
  expect([repo.read(WORKFLOW_PATH), repo.read(SCHEDULE_PATH)]).toEqual([upgraded, SCHEDULE_TEXT]);
});

test.each([RELEASED.replace("*/6", "*"), `${RELEASED}        with: { verify: true }\n`])(
  "a changed workflow of 0.1.0 stays, and gets no second schedule (%#)",
  async (text) => {
    const repo = project({ [WORKFLOW_PATH]: text });
    expect((await repo.run("init")).out).toContain("was not upgraded");
    expect([repo.read(WORKFLOW_PATH), existsSync(join(repo.root, SCHEDULE_PATH))]).toEqual([text, false]);
  },
);

test("an upgrade that keeps the Action's version says so, and so does doctor until it is changed", async () => {
  const repo = project({ [WORKFLOW_PATH]: RELEASED.replace(PUBLISHED, "acme/stepsync@v0.1.0") });
  expect((await repo.run("init")).out).toMatch(/still runs `acme\/stepsync@v0.1.0`.*init --action/);
  expect((await repo.run("doctor")).out).toMatch(/⚠️ .*runs acme\/stepsync@v0.1.0.*init --action/);

  expect((await repo.json("init", "--action", `acme/stepsync@v${manifest.version}`)).notes).toEqual([]);
  expect((await repo.run("doctor")).out).not.toContain("--action");
});

const RELEASED_SKILL = readFileSync("test/cli/fixtures/skill-0.1.0.md", "utf8");
const SKILLS = [".claude/skills/project/SKILL.md", ".agents/skills/project/SKILL.md"];

test.each([[[]], [["--agent", "claude,codex,gemini"]]])(
  "init %j upgrades the skills of 0.1.0, and names once one that it keeps",
  async (agents) => {
    const edited = `${RELEASED_SKILL}Run the linter.\n`;
    const repo = project({ [SKILLS[0]]: onWindows(RELEASED_SKILL), [SKILLS[1]]: edited });
    const { written, notes } = await repo.json("init", ...ACTION, ...agents);
    expect(SKILLS.map((path) => repo.read(path))).toEqual([onWindows(SKILL), edited]);
    expect(written).toContain(SKILLS[0]);
    expect(notes.filter((note) => note.includes("SKILL.md"))).toEqual([
      expect.stringContaining(`${SKILLS[1]} has your changes, so it stays`),
    ]);
  },
);

test("a skill that two agents share through a link is upgraded", async () => {
  const repo = project({ [SKILLS[1]]: RELEASED_SKILL, [PLAN]: "steps: []\n" });
  symlinkSync("../.agents/skills", join(repo.root, ".claude/skills"));
  expect((await repo.run("init", ...ACTION)).code).toBe(0);
  expect(repo.read(SKILLS[0])).toBe(SKILL);
});

test("in a new clone, init sets up the merge driver, and brings back deleted workflows only if asked", async () => {
  const repo = project();
  await repo.spawn(["init"]);
  repo.commit();
  repo.git("rm", "-rq", ".github");
  repo.commit();
  repo.git("config", "--remove-section", "merge.stepsync");

  expect((await repo.spawn(["init"])).out).toMatch(/Set up the merge driver.*init --workflow/s);
  expect(repo.git("status", "--porcelain")).toBe("");
  expect((await repo.run("doctor")).out).toContain("✅ There is no workflow");

  await repo.spawn(["init", "--workflow"]);
  repo.commit();
  expect(repo.git("diff", "--stat", "HEAD~2")).toBe("");
});

test("a workflow that was renamed gets no twin, and its copy of the Action is upgraded", async () => {
  const repo = project();
  await repo.spawn(["init"]);
  repo.commit();
  repo.git("mv", WORKFLOW_PATH, ".github/workflows/plans.yml");
  repo.write({ ".github/actions/stepsync/index.cjs": "// An older one\n" });
  expect(JSON.parse((await repo.spawn(["init", "--json"])).out)).toEqual({
    written: [".github/actions/stepsync/index.cjs"],
    notes: [],
  });
});

test("a changed schedule stays", async () => {
  const hourly = SCHEDULE_TEXT.replace("*/6", "*");
  const repo = project({ [SCHEDULE_PATH]: hourly });
  await repo.run("init", ...ACTION);
  expect(repo.read(SCHEDULE_PATH)).toBe(hourly);
});

test("the user's hooks, servers, attributes and skill all stay", async () => {
  const own = { hooks: [{ type: "command", command: "make lint" }] };
  const settings = { model: "small", hooks: { Stop: [own], PreToolUse: [own] } };
  const toml = '# mine\n[mcp_servers.docs]\ncommand = "docs"';
  const repo = project({
    ".claude/settings.json": `\uFEFF${JSON.stringify(settings, null, "\t").replaceAll("\n", "\r\n")}`,
    ".mcp.json": '{"mcpServers": {"docs": {"command": "docs"}}}',
    ".codex/config.toml": toml,
    ".claude/skills/project/SKILL.md": "Mine",
    ".gitattributes": "*.png binary",
  });
  const { out } = await repo.run("init", ...ACTION, "--agent", "claude", "--agent", "codex");

  const ours = { hooks: [{ type: "command", command: "stepsync hook", timeout: 10 }] };
  const hooks = { SessionStart: [ours], Stop: [ours], PreCompact: [ours] };
  expect(JSON.parse(repo.read(".claude/settings.json").slice(1))).toEqual({
    model: "small",
    hooks: {
      ...hooks,
      Stop: [own, ours],
      PreToolUse: [own, { matcher: "Bash|mcp__stepsync__.*", ...ours }],
      PostToolUse: [{ matcher: "ExitPlanMode", ...ours }],
    },
    permissions: {
      allow: expect.arrayContaining(["Bash(stepsync save *)"]),
      ask: expect.arrayContaining(["Bash(stepsync *--force*)"]),
    },
  });
  expect(repo.read(".claude/settings.json")).toMatch(/^\uFEFF\{\r\n\t"model"/);
  expect(JSON.parse(repo.read(".codex/hooks.json"))).toEqual({ hooks });
  expect(JSON.parse(repo.read(".mcp.json")).mcpServers).toEqual({
    docs: { command: "docs" },
    stepsync: { command: "stepsync", args: ["mcp"] },
  });
  expect(repo.read(".codex/config.toml")).toBe(
    `${toml}\n\n[mcp_servers.stepsync]\ncommand = "stepsync"\nargs = ["mcp"]\n\n[tools.update_plan]\nenabled = true\n`,
  );
  expect(repo.read(".gitattributes")).toMatch(/^\*\.png binary\n.*merge=stepsync/);
  expect(repo.read(".claude/skills/project/SKILL.md")).toBe("Mine");
  expect(out).toContain("is another skill");
  expect((await repo.json("init", "--agent", "claude,codex")).written).toEqual([]);
});

test.each([
  [{ ".mcp.json": '{\n"mcpServers": {},\n}' }, ["--agent", "claude"], ".mcp.json:3: This is not valid JSON"],
  [
    { ".codex/hooks.json": '{\n"hooks": {"Stop": 1}}' },
    ["--agent", "codex"],
    'hooks.json:2: "hooks" has the wrong form',
  ],
  [{ ".codex/config.toml": 'a = 1\nb = "' }, ["--agent", "codex"], "config.toml:2: This is not valid TOML"],
  [{}, ["--agent", "other"], "claude or codex"],
  [{}, ["--action", "x/y@v1 # z"], "OWNER/REPO@REF"],
])("with %j and %j, init writes nothing", async (files, argv, cause) => {
  const repo = project(files);
  repo.commit();
  const result = await repo.run("init", ...argv, ...(argv[0] === "--action" ? [] : ACTION));
  expect(result).toMatchObject({ code: 2, err: expect.stringContaining(cause) });
  expect(repo.git("status", "--porcelain")).toBe("");
});

test("init offers other tools' plans instead of starting one", async () => {
  const repo = project({ "feature_list.json": "[]" });
  expect((await repo.run("init", ...ACTION)).out).toContain('sources: ["feature_list.json"]');
  expect((await repo.json("list")).plans).toEqual([]);
});

test.each([
  [".claude/projects/*.yaml", "Remove `.claude/projects/*.yaml`", ""],
  [".claude/", "`.claude/*` and `!.claude/projects/`", ".claude/*\n!.claude/projects/"],
  [".claude/*", "Add `!.claude/projects/`", ".claude/*\n!.claude/projects/"],
])("a plan that git ignores by %s is pointed out, with a fix that works", async (rule, fix, mended) => {
  const repo = project({ [PLAN]: "steps: []\n", ".gitignore": `build\n${rule}\n` });
  const { out } = await repo.run("init", ...ACTION);
  expect(out).toContain(`.gitignore:2: git ignores ${PLAN}`);
  expect(out).toContain(fix);
  expect((await repo.run("doctor")).code).toBe(1);
  repo.write({ ".gitignore": mended });
  expect((await repo.run("doctor")).code).toBe(0);
});

test("the starter names a schema that takes its own example and refuses a malformed plan", async () => {
  const repo = project();
  await repo.run("init", ...ACTION, "--plan", "shop");
  const schema = JSON.parse(repo.read(`.claude/projects/${/\$schema=(.*)/.exec(repo.read())[1]}`));
  const valid = new Ajv({ allowUnionTypes: true }).compile(schema);
  const example = repo
    .read()
    .match(/(?<=^#) {3}.*/gm)
    .join("\n");
  expect(valid(parse(repo.read().replace("steps: []", `steps:\n${example}`)))).toBe(true);
  expect(valid(parse(planText([{ id: 1, deps: [{ id: 2, type: "related" }] }], { locked: true })))).toBe(
    true,
  );
  expect(valid({ steps: [{ id: "a", outputs: { path: "x" } }] })).toBe(false);
  expect(JSON.stringify(schema)).toContain("must exist when it is done");
  expect(example).toMatch(/outputs:.*must exist.*must have changed/);
});

test("the skill names only commands and options that exist", async () => {
  const repo = project();
  const uses = [...SKILL.matchAll(/`stepsync (\S+?)[ `]([^`\n]*)/g)];
  expect(uses.length).toBeGreaterThan(10);
  for (const [, name, rest] of uses) {
    const { code, out } = await repo.run("help", name);
    expect(code, name).toBe(0);
    for (const option of rest.match(/--\w+/g) ?? []) expect(out).toContain(option);
  }
});

test("the manual shows the workflow that init writes", () => {
  expect(readFileSync("docs/setup.md", "utf8")).toContain(workflowText("OWNER/REPO@REF"));
});
