import { parse, TomlError } from "smol-toml";
import type { Files } from "../../shared/plan/files.ts";
import { unreadable } from "../../shared/plan/problem.ts";
import { code, line } from "../../shared/render/text.ts";
import { JsonSettings } from "./json-settings.ts";
import type { Scaffold } from "./scaffold.ts";

/** Where an agent lists its MCP servers. */
export interface ServerList {
  path: string;
  /** The servers by name. Throws `UnreadableFile`. */
  read(files: Pick<Files, "read">): object;
  add(scaffold: Scaffold): void;
}

/** The user may have renamed the server, or changed how it starts. */
export const hasServer = (list: ServerList, files: Pick<Files, "read">): boolean =>
  Object.entries(list.read(files)).some(
    ([name, server]) =>
      name === "stepsync" ||
      /stepsync(@\S+|\.cjs)? mcp\b/.test([server?.command, server?.args].flat().join(" ")),
  );

export const jsonServers = (path: string): ServerList => ({
  path,
  read: (files) => new JsonSettings(path, files.read(path)).get(["mcpServers"], "object") ?? {},
  add(scaffold) {
    const settings = new JsonSettings(path, scaffold.read(path));
    settings.set(["mcpServers"], "stepsync", { command: "stepsync", args: ["mcp"] });
    scaffold.edit(path, settings.text);
  },
});

const CONFIG_TOML = ".codex/config.toml";
const TABLE = ["[mcp_servers.stepsync]", 'command = "stepsync"', 'args = ["mcp"]'];

function parseToml(text: string): Record<string, unknown> | TomlError {
  try {
    return parse(text.replace(/^\uFEFF/, ""), { integersAsBigInt: true });
  } catch (thrown) {
    if (thrown instanceof TomlError) return thrown;
    throw thrown;
  }
}

export const CODEX_SERVERS: ServerList = {
  path: CONFIG_TOML,
  read(files) {
    const fix = "Mend it, and run init again.";
    const config = parseToml(files.read(CONFIG_TOML) ?? "");
    if (config instanceof TomlError)
      throw unreadable(CONFIG_TOML, config.line, "This is not valid TOML.", fix);
    const { mcp_servers: servers = {} } = config;
    if (servers && typeof servers === "object" && !Array.isArray(servers)) return servers;
    throw unreadable(CONFIG_TOML, 1, '"mcp_servers" is not a table.', fix);
  },
  add(scaffold) {
    const entry = code('stepsync = { command = "stepsync", args = ["mcp"] }');
    if (!addTable(scaffold, TABLE)) scaffold.notes.push(line`Add ${entry} to mcp_servers in ${CONFIG_TOML}.`);
  },
};

/** Returns false if the table is there already, or belongs in an inline one, to which TOML lets nothing be added. */
function addTable(scaffold: Scaffold, rows: string[]): boolean {
  const old = scaffold.read(CONFIG_TOML) ?? "";
  if (parseToml([old, ...rows].join("\n")) instanceof TomlError) return false;
  scaffold.append(CONFIG_TOML, old ? ["", ...rows] : rows);
  return true;
}

/** Codex offers `update_plan`, which `emit-update-plan` prints for, only where it is turned on. */
export function enablePlanPanel(scaffold: Scaffold): void {
  addTable(scaffold, ["[tools.update_plan]", "enabled = true"]);
}
