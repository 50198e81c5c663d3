import { COMMON_PARAMS, type Command, type Params } from "../shared/commands/command.ts";
import { findCommand } from "../shared/commands/grammar.ts";
import { commandHelp, HELP, helpReport, overview, type Sections } from "../shared/commands/help.ts";
import { COMMANDS, SECTIONS } from "../shared/commands/table.ts";
import { FILE_PARAMS } from "./given-file.ts";
import type { Tool } from "./tool.ts";
import { REPO, TOOLS } from "./tools.ts";

export const PREFIX = "stepsync";

const TOOL_PARAMS: Params = { ...COMMON_PARAMS, json: { kind: "flag", help: "Print JSON" } };

export const TERMINAL_PARAMS: Params = {
  ...TOOL_PARAMS,
  ...FILE_PARAMS,
  remote: { kind: "flag", help: "Run it on the default branch on GitHub, not on the work tree" },
  repo: REPO,
  "update-plan": { kind: "flag", help: "Also print the plan as a line for Codex's update_plan" },
};

const help: Tool<typeof HELP.params> = {
  ...HELP,
  async launch({ command }) {
    const found = command && findCommand(TABLE, command, PREFIX);
    const block = found
      ? commandHelp(found, "launch" in found ? TOOL_PARAMS : TERMINAL_PARAMS, PREFIX)
      : overview(TERMINAL_SECTIONS, TERMINAL_PARAMS, PREFIX);
    return helpReport(block);
  },
};

export const TERMINAL_SECTIONS: Sections = [...SECTIONS, ["Tools", [...TOOLS, help]]];
export const TABLE: (Command | Tool)[] = [...COMMANDS, ...TOOLS, help];
