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

/** The commands that only the CLI has. */
export const TOOLS: Tool[] = [check];
