import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import {
  COMMON_PARAMS,
  type Command,
  type Invocation,
  type Options,
  type Params,
} from "../../shared/commands/command.ts";
import { findCommand, parseCommand } from "../../shared/commands/grammar.ts";
import { UsageError } from "../../shared/commands/refusal.ts";
import { COMMANDS, COMMENT_COMMANDS } from "../../shared/commands/table.ts";

/** Every definition is in the agent's context all the time, so only the daily commands have their own. */
const DAILY = ["brief", "recall", "next", "start", "save", "complete"].map((name) =>
  findCommand(COMMANDS, name, "stepsync"),
);

const PLACE = { plan: { type: "string" }, cwd: { type: "string" } };

export const INSTRUCTIONS =
  "Give cwd, your working directory, when you are in a git worktree, and plan when there are several. " +
  "Ask the user before you use force. Do not recall for a new task.";

function definition({ name, summary, params, writes }: Command): Tool {
  const entries = Object.entries(params).filter(([key]) => key !== "verify");
  const properties = entries.map(([key, { kind, help }]) => [
    key,
    { type: kind === "flag" ? "boolean" : "string", description: kind === "step" ? "Position or id" : help },
  ]);
  const required = entries.flatMap(([key, param]) => (param.required ? key : []));
  return {
    name,
    description: summary,
    inputSchema: {
      type: "object",
      properties: { ...Object.fromEntries(properties), ...PLACE },
      ...(required.length > 0 && { required }),
    },
    ...(!writes && { annotations: { readOnlyHint: true } }),
  };
}

export const DEFINITIONS: Tool[] = [
  ...DAILY.map(definition),
  {
    name: "command",
    description: 'Run any other plan command, such as ["status"], ["add","NAME","--deps","2"] or ["help"]',
    inputSchema: {
      type: "object",
      properties: { args: { type: "array", items: { type: "string" } }, ...PLACE },
      required: ["args"],
    },
  },
];

/** A tool call as a command. Values are given by name, so no text is ever taken for an option. */
export function toInvocation(tool: string, given: Record<string, unknown>): Invocation {
  if (tool !== "command") {
    const command = DAILY.find(({ name }) => name === tool);
    if (!command) throw new UsageError(`There is no tool "${tool}".`);
    return { command, words: [], options: toOptions({ ...command.params, ...COMMON_PARAMS }, given) };
  }
  const { args, ...rest } = given;
  if (!Array.isArray(args) || args.some((word) => typeof word === "object"))
    throw new UsageError("args must be a list of words.");
  const invocation = parseCommand(COMMENT_COMMANDS, COMMON_PARAMS, args.map(String), "stepsync");
  return { ...invocation, options: { ...toOptions(COMMON_PARAMS, rest), ...invocation.options } };
}

/** Models send a step's position as a number, and null for what they leave out. */
function toOptions(params: Params, given: Record<string, unknown>): Options {
  const options: Options = {};
  for (const [key, value] of Object.entries(given)) {
    if (!Object.hasOwn(params, key))
      throw new UsageError(`There is no argument "${key}". Use ${Object.keys(params).join(", ")}.`);
    const isFlag = params[key]?.kind === "flag";
    if (isFlag && typeof value === "boolean") options[key] = value;
    else if (!isFlag && (typeof value === "string" || typeof value === "number"))
      options[key] = String(value);
    else if (value !== null) throw new UsageError(`${key} must be ${isFlag ? "true or false" : "text"}.`);
  }
  return options;
}
