import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeWrite } from "../../shared/github/writes.ts";
import { leave } from "../../shared/mirror/leave.ts";
import { synced } from "../support/hub.ts";
import { PLAN, planText, project } from "../support/project.ts";
import { runnerFor, WORKFLOWS } from "../support/runner.ts";
import { served } from "../support/served.ts";

const STEPS = [
  { id: "cart", status: "done" },
  { id: "pay", deps: ["cart"], notes: "Use **cents**\n\n```\na\n\n\nb\n```" },
  { id: "ship", deps: ["pay"] },
];
const depart = (shop, more = {}) =>
  leave(shop.client("write-maintainer"), { dryRun: false, patienceMs: 150_000, ...more });
const states = (shop) => shop.repo.issues().map(({ number, state }) => [number, state]);
const labels = (shop) =>
  shop.repo
    .labels()
    .map(({ name }) => name)
    .filter((name) => name.includes(":"));

test("the issues become ordinary ones, and a host that is still there leaves them alone", async () => {
  const shop = await synced([...STEPS, { id: "gone" }], {
    files: { ".claude/projects/old.yaml": planText([{ id: "x" }]) },
  });
  const theirs = shop.maintainer.openIssue({ title: "Refunds", body: "Mine", labels: ["needs:triage"] });
  await shop.push({
    [PLAN]: planText([...STEPS, { id: "refunds", issue: theirs.number }]),
    ".claude/projects/old.yaml": null,
  });
  const pay = shop.step("pay");
  shop.maintainer.edit(pay.number, {
    body: `Above\r\n\r\n${pay.body.replaceAll("\n", "\r\n")}\r\n\r\nBelow`,
  });
  const before = states(shop);

  shop.github.clearLogs();
  const planned = await depart(shop, { dryRun: true });
  expect(shop.github.writes).toEqual([]);
  expect(planned.writes.map(describeWrite)).toContain(`delete stepsync's comment on #${theirs.number}`);
  expect((await depart(shop)).writes.map(({ kind }) => kind)).toEqual(planned.writes.map(({ kind }) => kind));

  for (const { body } of shop.repo.issues()) expect(body).not.toMatch(/stepsync|\/project |<sub>|<details>/);
  expect(shop.repo.issue(pay.number).body).toMatch(
    /^Above\n\nUse \*\*cents\*\*\n\n```\na\n\n\nb\n```.*Depends on.*Below$/s,
  );
  expect(shop.repo.issue(theirs.number)).toMatchObject({
    body: "Mine",
    labels: ["needs:triage"],
    comments: [],
  });
  expect(labels(shop).sort()).toEqual(["needs:triage", "stepsync:uninstalled"]);

  await shop.catchUp();
  expect(await shop.say(pay.number, "/project complete pay")).toEqual([]);
  await shop.push({ [PLAN]: null });
  await depart(shop);
  await shop.catchUp();
  expect([states(shop), labels(shop)]).toEqual([before, ["needs:triage"]]);
});

test("its edits start no runner", async () => {
  const shop = await synced(STEPS, { files: WORKFLOWS });
  const runner = runnerFor(shop);
  await depart(shop);
  expect(await runner.settle()).toEqual([]);
});

test("it keeps to the limits, and a later run goes on", async () => {
  const steps = Array.from({ length: 45 }, (_, index) => ({ id: `s${index}` }));
  const shop = await synced(steps);
  await shop.push({ ".github/stepsync.yml": "writes_per_hour: 30\n" });
  shop.github.clearLogs();

  const { unfinished } = await depart(shop);
  expect(shop.github.writes.length).toBeLessThanOrEqual(30);
  expect((await depart(shop)).writes).toEqual([]);
  await shop.catchUp();
  await shop.github.clock.sleep(unfinished.resumeAt - shop.github.clock.now() + 1000);

  expect((await depart(shop)).unfinished).toBeUndefined();
  expect(
    shop.repo.issues().filter(({ body, state }) => state === "open" && !body.includes("stepsync")),
  ).toHaveLength(46);
  expect(shop.repo.issues()).toHaveLength(46);
});

const THEIRS = {
  [PLAN]: planText(STEPS),
  ".gitattributes": "*.png binary\r\n",
  ".claude/settings.json":
    '{\n\t"big": 12345678901234567890, // ours\n\t"hooks": {\n\t\t"Stop": [{"hooks": [{"type": "command", "command": "make"}]}]\n\t}\n}\n',
  ".mcp.json": '{"mcpServers": {"db": {"command": "db"}}}',
  ".codex/config.toml": 'notify = ["sh", "ping.sh"]\n',
  ".github/workflows/ci.yml": "name: CI\n",
};

test.each([
  ["settings of its own", THEIRS],
  ["only a plan", { [PLAN]: planText(STEPS) }],
])("after init and uninstall, a repository with %s is as it was", async (_, files) => {
  const [{ env, tracking }, local] = [await served(files), project(files)];
  local.commit();
  const settings = local.git("config", "--local", "--list");
  expect((await local.spawn(["init", "--agent", "claude,codex,gemini"])).code).toBe(0);
  await local.runWith({ env }, "sync");
  const installed = local.git("status", "--porcelain", "-uall");

  expect((await local.runWith({ env }, "uninstall", "--dry-run")).out).toMatch(
    /Would update #2.*Would delete .github.workflows.stepsync.yml/s,
  );
  expect(local.git("status", "--porcelain", "-uall")).toBe(installed);
  expect((await local.runWith({ env }, "uninstall")).code).toBe(0);

  expect([local.git("status", "--porcelain"), local.git("config", "--local", "--list")]).toEqual([
    "",
    settings,
  ]);
  expect([tracking(), existsSync(join(local.root, ".agents"))]).toEqual([undefined, false]);
  expect((await local.runWith({ env }, "uninstall")).out).toContain("nothing to remove");
});

test.each(["committed", "not committed"])(
  "what the user has changed stays, and is named: %s",
  async (how) => {
    const local = project({ [PLAN]: planText(STEPS) });
    await local.spawn(["init", "--agent", "claude"]);
    const changed = Object.fromEntries(
      [".github/workflows/stepsync.yml", ".claude/skills/project/SKILL.md"].map((path) => [
        path,
        `${local.read(path)}# Ours\n`,
      ]),
    );
    changed[".claude/settings.json"] =
      '{"hooks": {"Stop": [{"hooks": [{"command": "make && stepsync hook"}]}]}}';
    changed[".github/stepsync.yml"] = "max_agents: 2\nbots: [builder]\n";
    local.write(changed);
    if (how === "committed") local.commit();

    const { out } = await local.run("uninstall");

    for (const [path, text] of Object.entries(changed))
      expect([local.read(path), out]).toEqual([text, expect.stringContaining(path)]);
    expect(out).toContain("SKILL.md has text of your own, so it stays.");
    expect(existsSync(join(local.root, ".github/actions/stepsync/index.cjs"))).toBe(true);
  },
);

test("settings that init alone wrote go with the rest", async () => {
  const local = project({ [PLAN]: planText(STEPS) });
  await local.spawn(["init", "--agent", "claude", "--dispatch"]);
  expect((await local.run("uninstall")).out).toContain("delete .github/stepsync.yml");
  expect(existsSync(join(local.root, ".github"))).toBe(false);
});

test("with a remote and no token, nothing is removed", async () => {
  const local = project({ ".gitattributes": "*.yaml merge=stepsync text\n" });
  local.git("remote", "add", "origin", "git@github.com:acme/shop.git");
  expect(await local.run("uninstall")).toMatchObject({ code: 2, err: expect.stringContaining("--local") });
  await local.run("uninstall", "--local");
  expect(local.read(".gitattributes")).toBe("*.yaml text\n");
});

test.each([
  [
    '\uFEFF{\r\n  "mcpServers": {\r\n    "stepsync": {},\r\n    "db": {}\r\n  }\r\n}\r\n',
    '\uFEFF{\r\n  "mcpServers": {\r\n    "db": {}\r\n  }\r\n}\r\n',
  ],
  [
    '{"mcpServers": {"a": {}, // a, b\n"stepsync": {}, "b": {}}}',
    '{"mcpServers": {"a": {} // a, b\n, "b": {}}}',
  ],
  [
    '{\n  "mcpServers": {"plans": {"command": "npx", "args": ["stepsync", "mcp"]}},\n  "x": 1\n}',
    '{\n  "x": 1\n}',
  ],
])("our server is taken out of %j", async (text, rest) => {
  const local = project({ ".mcp.json": text });
  await local.run("uninstall");
  expect(local.read(".mcp.json")).toBe(rest);
});

test("Codex's other tables and comments stay, whatever the line ends", async () => {
  const theirs = ['model = "x"', "", "# The database", "[mcp_servers.db]", 'command = "db"', ""];
  const ours = [
    "",
    "[mcp_servers.stepsync]",
    'command = "stepsync"',
    "[mcp_servers.stepsync.env]",
    'A = "1"',
  ];
  const local = project({ ".codex/config.toml": theirs.toSpliced(1, 0, ...ours).join("\r\n") });
  await local.run("uninstall");
  expect(local.read(".codex/config.toml")).toBe(theirs.join("\r\n"));
});
