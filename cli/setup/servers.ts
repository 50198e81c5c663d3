import { isDeepStrictEqual } from "node:util";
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
  remove(scaffold: Scaffold): void;
}

/** The user may have renamed the server, or changed how it starts. */
const ourServers = (list: ServerList, files: Pick<Files, "read">): string[] =>
  Object.entries(list.read(files)).flatMap(([name, server]) =>
    name === "stepsync" ||
    /stepsync(@\S+|\.cjs)? mcp\b/.test([server?.command, server?.args].flat().join(" "))
      ? name
      : [],
  );

export const hasServer = (list: ServerList, files: Pick<Files, "read">): boolean =>
  ourServers(list, files).length > 0;

export const jsonServers = (path: string): ServerList => ({
  path,
  read: (files) => new JsonSettings(path, files.read(path)).get(["mcpServers"], "object") ?? {},
  add(scaffold) {
    const settings = new JsonSettings(path, scaffold.read(path));
    settings.set(["mcpServers"], "stepsync", { command: "stepsync", args: ["mcp"] });
    scaffold.edit(path, settings.text);
  },
  remove(scaffold) {
    const settings = new JsonSettings(path, scaffold.read(path));
    for (const name of ourServers(this, scaffold)) settings.remove(["mcpServers", name]);
    scaffold.leave(path, settings.text);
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
  remove(scaffold) {
    const [old, names] = [scaffold.read(CONFIG_TOML) ?? "", ourServers(this, scaffold)];
    // The plan panel is taken for ours only where init puts it, right below the server.
    const withoutPanel = old.replace(
      /(?<=^args = \["mcp"\]\r?\n)\r?\n\[tools\.update_plan\]\r?\nenabled = true\r?\n(?=\s*(\[|(?![\s\S])))/m,
      "",
    );
    const rest = withoutTables(withoutPanel, names);
    if (isDeepStrictEqual(otherSettings(rest, names), otherSettings(withoutPanel, names)))
      scaffold.leave(CONFIG_TOML, rest);
  },
};

/** Each goes with the blank line above it. Comments and blank lines at its end belong to what follows. */
function withoutTables(text: string, servers: string[]): string {
  const tables = text.split(/(?<=\n)(?=\r?\n\[)|(?<=[^\r\n]\r?\n)(?=\[)/);
  const kept = tables.map((table) => {
    if (!servers.includes(/^\s*\[mcp_servers\."?([\w-]+)"?[.\]]/.exec(table)?.[1] ?? "")) return table;
    const rows = table.split(/(?<=\n)/);
    return rows.slice(rows.findLastIndex((row) => /^\s*[^\s#]/.test(row)) + 1).join("");
  });
  return kept.join("");
}

/** All that a file says beside these servers, to check that an edit has changed none of it. */
function otherSettings(text: string, names: string[]): unknown {
  const config = parseToml(text);
  if (config instanceof TomlError) return undefined;
  const { mcp_servers: servers, ...others } = config;
  return [others, Object.entries(servers ?? {}).filter(([name]) => !names.includes(name))];
}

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
