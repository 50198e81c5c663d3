import { parse as parseJson } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { WORKFLOW_PATH, workflowText } from "../../cli/setup/workflow.ts";
import { project } from "../support/project.ts";

const SETTINGS = ".claude/settings.json";
const TOML = ".codex/config.toml";
const init = (repo, agent) => repo.json("init", "--action", "acme/stepsync@v1", "--agent", agent);

/** Whether `after` is `before` with insertions only. */
function keepsEveryByte(before, after) {
  let at = 0;
  for (const character of after) if (before.startsWith(character, at)) at += character.length;
  return at === before.length;
}

test.each([
  '{"id": 12345678901234567890, "ratio": 1.0, "tiny": 1e-400, "text": "\\u00e9\\/", "2": 0, "1": 0}',
  '\uFEFF{\r\n\t"a": [1,2],   "b": {}\r\n}',
  '// mine\n{\n    "hooks": {\n        "Stop": [ ] // none yet\n    } /* end */\n}\n\n',
  '{"hooks":{"Stop":[{"hooks":[]}]},"z":1}',
  '{"hooks": {"Stop": []}, "hooks": {}}',
  "{\n  // nothing yet\n}",
  '{ "a": 1 // one\n}',
  '{"permissions": {"allow": ["Bash(stepsync hook)"]}}',
  "\uFEFF",
])("init only inserts into the settings %j", async (before) => {
  const repo = project({ [SETTINGS]: before });
  await init(repo, "claude");
  const [after, errors] = [repo.read(SETTINGS), []];
  const { hooks } = parseJson(after.replace(/^\uFEFF/, ""), errors);

  expect([keepsEveryByte(before, after), errors]).toEqual([true, []]);
  for (const event of ["SessionStart", "Stop", "PreCompact"])
    expect(hooks[event].at(-1).hooks[0].command).toBe("stepsync hook");
  if (before.includes("\r")) expect(after).not.toMatch(/[^\r]\n/);
  expect((await init(repo, "claude")).written).toEqual([]);
});

test("an entry is laid out as its neighbours are", async () => {
  const docs = '{\n    "mcpServers": {\n        "docs": {"command": "docs"}';
  const repo = project({ ".mcp.json": `${docs} // mine\n    }\n}\n` });
  await init(repo, "claude");
  const ours = JSON.stringify({ command: "stepsync", args: ["mcp"] }, null, 4).replaceAll("\n", "\n        ");
  expect(repo.read(".mcp.json")).toBe(`${docs}, // mine\n        "stepsync": ${ours}\n    }\n}\n`);
  expect(repo.read(SETTINGS)).toBe(`${JSON.stringify(JSON.parse(repo.read(SETTINGS)), null, 2)}\n`);
});

test.each([
  'notify = ["sh", "stepsync.sh"]\n',
  'notes = """\n[mcp_servers.stepsync]\nmcp_servers = 1\n"""',
  '\uFEFFbig = 9223372036854775807\r\n[projects."/code/stepsync.x"]\r\nstepsync = true\r\n',
  'mcp_servers.docs.command = "docs"\n',
  '[profiles.x.mcp_servers.stepsync]\ncommand = "old"\n',
])("init adds the server to the TOML %j, and doctor tells whether it is there", async (before) => {
  const repo = project({ [TOML]: before });
  await init(repo, "codex");
  const after = repo.read(TOML);
  expect(after.startsWith(before)).toBe(true);
  expect(parseToml(after.replace(/^\uFEFF/, ""), { integersAsBigInt: true }).mcp_servers.stepsync).toEqual({
    command: "stepsync",
    args: ["mcp"],
  });
  expect((await repo.run("doctor")).out).not.toContain("MCP server");
  repo.write({ [TOML]: before });
  expect((await repo.run("doctor")).out).toContain(`There is no stepsync MCP server in ${TOML}`);
});

test.each([
  ["[mcp_servers]\n'stepsync' = { command = 'x' }", []],
  ['[mcp_servers.plan]\ncommand = "npx"\nargs = ["stepsync", "mcp"]', []],
  ["mcp_servers = { docs = { command = 'docs' } }", [expect.stringContaining("to mcp_servers")]],
])("init leaves the TOML %j as it is", async (servers, advice) => {
  const before = `${servers}\n[tools]\nupdate_plan.enabled = false\n`;
  const repo = project({ [TOML]: before });
  const { notes } = await init(repo, "codex");
  expect([repo.read(TOML), notes.filter((note) => note.includes(TOML))]).toEqual([before, advice]);
});

test("a replaced workflow keeps its line ends and BOM, and an attribute in a comment is not taken for set", async () => {
  const saved = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  const comment = "# *.yaml merge=stepsync\r\n";
  const repo = project({
    [WORKFLOW_PATH]: saved(workflowText("acme/stepsync@v0")),
    ".gitattributes": comment,
  });
  await init(repo, "claude");
  expect(repo.read(WORKFLOW_PATH)).toBe(saved(workflowText("acme/stepsync@v1")));
  expect(repo.read(".gitattributes")).toContain(`${comment}.claude/projects/*.yaml merge=stepsync\r\n`);
});

test("Gemini's hooks, grants and server share one file, and its skill is Codex's", async () => {
  const repo = project({ ".gemini/settings.json": '{"tools": {"allowed": ["run_shell_command(git)"]}}' });
  const { written } = await init(repo, "gemini,codex");
  expect(written).toEqual([...new Set(written)]);
  const { hooks, tools, mcpServers } = JSON.parse(repo.read(".gemini/settings.json"));
  expect(Object.keys(hooks)).toEqual(["SessionStart", "AfterAgent", "PreCompress", "BeforeTool"]);
  expect(tools.allowed.slice(0, 2)).toEqual(["run_shell_command(git)", "run_shell_command(stepsync status)"]);
  expect(tools.allowed.join()).not.toMatch(/stepsync (run|sync|init|serve|uninstall)?\)/);
  expect(mcpServers.stepsync.args).toEqual(["mcp"]);
  expect((await init(repo, "gemini")).written).toEqual([]);
});
