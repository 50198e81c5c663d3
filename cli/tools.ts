import { FILE_PARAMS } from "./given-file.ts";
import { defineTool, type Tool } from "./tool.ts";

export const REPO = {
  kind: "option",
  value: "OWNER/NAME",
  help: "The repository on GitHub (default: origin's)",
} as const;

const check = defineTool({
  name: "check",
  summary: "Check the plans and their outputs",
  params: {
    base: { kind: "option", value: "REF", help: "Also check what has changed since this commit or branch" },
    verify: { kind: "flag", help: "Run the verify commands of done steps (with --base, of newly done ones)" },
  },
  launch: async (args, terminal) => (await import("./commands/check.ts")).check(args, terminal),
});

const importPlan = defineTool({
  name: "import",
  summary: "Make a plan from another tool's file",
  params: {
    ...FILE_PARAMS,
    file: {
      kind: "word",
      required: true,
      help: "An st, Taskmaster, Beads, spec-kit or feature list file, or a checklist",
    },
    name: { kind: "option", value: "NAME", help: "The plan's name (default: made from the path)" },
    replace: { kind: "flag", help: "Overwrite the plan of that name" },
  },
  launch: async (args, terminal) => (await import("./commands/import.ts")).importPlan(args, terminal),
});

const exportPlan = defineTool({
  name: "export",
  summary: "Print a plan as JSON, for st, or as a checklist",
  params: { to: { kind: "option", value: "FORMAT", help: "json (default), st or markdown" }, ...FILE_PARAMS },
  launch: async (args, terminal) => (await import("./commands/export.ts")).exportPlan({ ...args }, terminal),
});

const emitUpdatePlan = defineTool({
  name: "emit-update-plan",
  summary: "Print the plan as a line for Codex's update_plan",
  params: {},
  launch: async ({ plan }, terminal) => (await import("./update-plan.ts")).emitUpdatePlan(plan, terminal),
});

const hook = defineTool({
  name: "hook",
  summary: "Answer a coding agent's hook, given as JSON on standard input",
  params: {},
  launch: async (_, terminal) => (await import("./hook/hook.ts")).hook(terminal),
});

const mcp = defineTool({
  name: "mcp",
  summary: "Serve the commands to a coding agent over MCP",
  params: {},
  launch: async (_, terminal) => (await import("./mcp/server.ts")).serveMcp(terminal),
});

/** The commands that only the CLI has. */
export const TOOLS: Tool[] = [check, importPlan, exportPlan, emitUpdatePlan, hook, mcp];
