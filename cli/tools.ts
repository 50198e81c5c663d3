import { TERMINAL_TOOLS } from "../shared/commands/grammar.ts";
import { FILE_PARAMS } from "./given-file.ts";
import { nodeStdout } from "./output.ts";
import { defineTool, type Tool } from "./tool.ts";

export const REPO = {
  kind: "option",
  value: "OWNER/NAME",
  help: "The repository on GitHub (default: origin's)",
} as const;

const check = defineTool({
  summary: "Check the plans and their outputs",
  params: {
    base: { kind: "option", value: "REF", help: "Also check what has changed since this commit or branch" },
    verify: { kind: "flag", help: "Run the verify commands of done steps (with --base, of newly done ones)" },
  },
  launch: async (args, terminal) => (await import("./commands/check.ts")).check(args, terminal),
});

const sync = defineTool({
  summary: "Make the issues on GitHub match the default branch's plans",
  params: {
    repo: REPO,
    "dry-run": { kind: "flag", help: "List the writes; with no token, preview the local plans' issues" },
  },
  launch: async (args, terminal) => (await import("./commands/sync.ts")).sync(args, terminal),
});

const uninstall = defineTool({
  summary: "Leave the issues as ordinary ones, and remove the labels and set-up",
  params: {
    repo: REPO,
    local: { kind: "flag", help: "Remove the set-up files and merge driver; leave GitHub alone" },
    "dry-run": { kind: "flag", help: "List the changes" },
  },
  launch: async (args, terminal) => (await import("./commands/uninstall.ts")).uninstall(args, terminal),
});

const importPlan = defineTool({
  summary: "Make a plan from another tool's file, or from issues",
  params: {
    ...FILE_PARAMS,
    file: {
      kind: "word",
      help: "Another tool's plan file, such as Taskmaster's, Beads', spec-kit's or plan mode's",
    },
    name: { kind: "option", value: "NAME", help: "The plan's name (default: made from the path)" },
    replace: { kind: "flag", help: "Overwrite the plan of that name" },
    issues: { kind: "flag", help: "Adopt open issues on GitHub instead, chosen by one of the next three" },
    label: { kind: "option", value: "NAME", help: "Those with this label" },
    milestone: { kind: "option", value: "TITLE", help: "Those in this milestone" },
    parent: { kind: "option", value: "NUMBER", help: "Those below this issue" },
    repo: REPO,
  },
  launch: async (args, terminal) =>
    args.issues || args.label || args.milestone || args.parent
      ? (await import("./commands/import-issues.ts")).importIssues(args, terminal)
      : (await import("./commands/import.ts")).importPlan(args, terminal),
});

const exportPlan = defineTool({
  summary: "Print a plan as JSON, for st, or as a checklist",
  params: { to: { kind: "option", value: "FORMAT", help: "json (default), st or markdown" }, ...FILE_PARAMS },
  launch: async (args, terminal) => (await import("./commands/export.ts")).exportPlan({ ...args }, terminal),
});

const emitUpdatePlan = defineTool({
  summary: "Print the plan as a line for Codex's update_plan",
  params: FILE_PARAMS,
  launch: async (args, terminal) => (await import("./update-plan.ts")).emitUpdatePlan({ ...args }, terminal),
});

const hook = defineTool({
  summary: "Answer a coding agent's hook, given as JSON on standard input",
  params: {},
  launch: async (_, terminal) => (await import("./hook/hook.ts")).hook(terminal),
});

const mcp = defineTool({
  summary: "Serve the commands to a coding agent over MCP",
  params: {},
  launch: async (_, terminal) => (await import("./mcp/server.ts")).serveMcp(terminal),
});

const run = defineTool({
  summary: "Have a coding agent work through a plan, and check each step that it claims",
  params: {
    agent: { kind: "option", value: "NAME", help: "claude, codex or gemini" },
    "agent-command": { kind: "option", value: "COMMAND", help: "Any agent that reads its prompt from stdin" },
    goal: { kind: "option", value: "TEXT", help: "What to write a plan for, if there is none" },
    step: { kind: "option", value: "STEP", help: "Work on this step alone" },
    "max-runs": { kind: "option", value: "N", help: "Stop after N runs (default: 10 for each step)" },
    "max-wait": {
      kind: "option",
      value: "TIME",
      help: "How long to wait out a usage limit or an outage (default: 6h)",
    },
    "max-cost": { kind: "option", value: "USD", help: "Stop once the agent reports this cost in all" },
    timeout: { kind: "option", value: "TIME", help: "The longest run, such as 90s or 30m (default: 1h)" },
    pause: { kind: "option", value: "TIME", help: "The wait between runs (default: 3s)" },
    parallel: { kind: "option", value: "N", help: "Work on up to N steps at once, each in a git worktree" },
    push: { kind: "flag", help: "Push the branch to origin after each commit" },
    "commit-message": {
      kind: "option",
      value: "TEXT",
      help: 'With {subject}, {step}, {plan} (default: "chore: {subject}")',
    },
    "pass-env": {
      kind: "option",
      value: "NAMES",
      help: "Secret variables that verify commands and hooks may see",
    },
    "no-sandbox": { kind: "flag", help: "Run verify commands and hooks outside the agent's sandbox" },
  },
  launch: async (args, terminal) => (await import("./run/run.ts")).run(args, terminal),
});

const dispatch = defineTool({
  summary: "Claim a step or hand its work in, for the agents' workflow",
  params: {
    job: { kind: "word", required: true, help: "claim or finish" },
    step: { kind: "word", required: true, help: "The step, as plan/id" },
    work: { kind: "option", value: "FOLDER", help: "What the agent's job left" },
  },
  launch: async (args, terminal) => (await import("./dispatch/dispatch.ts")).dispatch(args, terminal),
});

const serve = defineTool({
  summary: "Run the GitHub App, or register one",
  params: {},
  async launch(_, terminal) {
    // The log goes through Node's own stream, and a reader that leaves must not end the server.
    nodeStdout();
    return (await import("../app/serve.ts")).serve(terminal);
  },
});

const init = defineTool({
  summary: "Set up a starter plan, the workflow and the merge driver",
  params: {
    agent: {
      kind: "option",
      value: "NAME",
      help: "Also add the skill, hooks, MCP server and permissions for claude, codex or gemini",
    },
    dispatch: { kind: "flag", help: "Also have that agent start on GitHub for each ready step" },
    workflow: { kind: "flag", help: "Bring back deleted workflows" },
    action: {
      kind: "option",
      value: "OWNER/REPO@REF",
      help: "The Action to run (default: a copy in this repository)",
    },
  },
  launch: async (args, terminal) => (await import("./commands/init.ts")).init(args, terminal),
});

const doctor = defineTool({
  summary: "Look for faults in the set-up, here and on GitHub",
  params: { repo: REPO },
  launch: async (args, terminal) => (await import("./commands/doctor.ts")).doctor(args, terminal),
});

const mergeDriver = defineTool({
  summary: "Merge two versions of a plan, for git",
  params: {
    base: { kind: "word", required: true, help: "The common ancestor's file" },
    ours: { kind: "word", required: true, help: "Our file, which the result replaces" },
    theirs: { kind: "word", required: true, help: "Their file" },
    "marker-size": { kind: "option", value: "N", help: "The length of conflict markers" },
  },
  launch: async (args, terminal) => (await import("./commands/merge-driver.ts")).mergeDriver(args, terminal),
});

const BY_NAME: Record<(typeof TERMINAL_TOOLS)[number], Omit<Tool, "name">> = {
  init,
  doctor,
  uninstall,
  check,
  sync,
  import: importPlan,
  export: exportPlan,
  "emit-update-plan": emitUpdatePlan,
  hook,
  mcp,
  run,
  dispatch,
  serve,
  "merge-driver": mergeDriver,
};

/** The commands that only the CLI has. */
export const TOOLS: Tool[] = TERMINAL_TOOLS.map((name) => ({ name, ...BY_NAME[name] }));
