import manifest from "../package.json" with { type: "json" };
import {
  type Args,
  COMMON_PARAMS,
  type Command,
  type Invocation,
  type Params,
  type Report,
} from "../shared/commands/command.ts";
import { bindWords, findCommand, parseCommand } from "../shared/commands/grammar.ts";
import { commandHelp, HELP, helpReport, overview, type Sections } from "../shared/commands/help.ts";
import { Refusal, UsageError } from "../shared/commands/refusal.ts";
import { COMMANDS, SECTIONS } from "../shared/commands/table.ts";
import { UnreadableFile } from "../shared/plan/problem.ts";
import { SETTINGS_PATH } from "../shared/plan/settings.ts";
import { plainText } from "../shared/render/text.ts";
import { FILE_PARAMS } from "./given-file.ts";
import { runLocally } from "./local.ts";
import { print, type Terminal } from "./terminal.ts";
import { type CommonArgs, defineTool, type Tool } from "./tool.ts";
import { REPO, TOOLS } from "./tools.ts";
import { withUpdatePlan } from "./update-plan.ts";

const PREFIX = "stepsync";

const TOOL_PARAMS: Params = { ...COMMON_PARAMS, json: { kind: "flag", help: "Print JSON" } };

export const TERMINAL_PARAMS: Params = {
  ...TOOL_PARAMS,
  ...FILE_PARAMS,
  remote: { kind: "flag", help: "Run it on the default branch on GitHub, not on the work tree" },
  repo: REPO,
  "update-plan": { kind: "flag", help: "Also print the plan as a line for Codex's update_plan" },
};

const help = defineTool({
  ...HELP,
  async launch({ command }) {
    const found = command && findCommand(TABLE, command, PREFIX);
    const block = found
      ? commandHelp(found, "launch" in found ? TOOL_PARAMS : TERMINAL_PARAMS, PREFIX)
      : overview(TERMINAL_SECTIONS, TERMINAL_PARAMS, PREFIX);
    return helpReport(block);
  },
});

export const TERMINAL_SECTIONS: Sections = [...SECTIONS, ["Tools", [...TOOLS, help]]];
const TABLE: (Command | Tool)[] = [...COMMANDS, ...TOOLS, help];

/** Runs one command line, and returns the exit code: 0 done, 1 refused or failed, 2 wrong usage or unreadable input. */
export async function runCli(argv: string[], terminal: Terminal): Promise<number> {
  const options = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  const printJson = (data: object): unknown => terminal.stdout.write(`${JSON.stringify(data)}\n`);
  const json = options.includes("--json");
  if (argv[0] === "--version") {
    terminal.stdout.write(`${manifest.version}\n`);
    return 0;
  }
  try {
    const wantsHelp = options.includes("--help") || options.at(-1) === "-h";
    const words = wantsHelp ? ["help", ...options.slice(0, 1).filter((word) => !word.startsWith("-"))] : argv;
    const invocation = parseCommand(TABLE, TERMINAL_PARAMS, words, PREFIX);
    let report = await dispatch(invocation, terminal);
    if (report && invocation.options["update-plan"])
      report = await withUpdatePlan(report, invocation.options, terminal);
    if (report && json) printJson(report.data());
    else if (report) print(terminal, terminal.stdout, report.lines());
    return report?.exitCode ?? 0;
  } catch (thrown) {
    const lines =
      thrown instanceof Refusal
        ? thrown.lines
        : [[thrown instanceof Error ? thrown.message : String(thrown)]];
    if (json)
      printJson({
        error: plainText(lines),
        ...(thrown instanceof UnreadableFile && { problems: thrown.problems }),
      });
    print(terminal, terminal.stderr, lines);
    if (terminal.env.STEPSYNC_DEBUG && thrown instanceof Error) terminal.stderr.write(`${thrown.stack}\n`);
    // Any other code from a hook interrupts the agent, or keeps it from stopping.
    if (argv[0] === "hook") return 0;
    return thrown instanceof UsageError || thrown instanceof UnreadableFile ? 2 : 1;
  }
}

async function dispatch(
  { command, ...given }: Invocation<Command | Tool>,
  terminal: Terminal,
): Promise<Report | undefined> {
  const ignored = Object.keys(FILE_PARAMS).find((key) => key in given.options && !(key in command.params));
  if ("launch" in command && ignored)
    throw new UsageError(
      `${command.name} takes no --${ignored}. List the file under "sources" in ${SETTINGS_PATH}.`,
    );
  if (given.options.remote) {
    if ("launch" in command) throw new UsageError(`${command.name} takes no --remote.`);
    if (given.options["update-plan"])
      throw new UsageError("--update-plan shows the work tree's plan, which --remote does not change.");
    return (await import("./remote.ts")).runRemote({ command, ...given }, terminal);
  }
  if (given.options.repo && !("repo" in command.params)) throw new UsageError("--repo needs --remote.");
  if ("launch" in command)
    return command.launch(bindWords({ command, ...given }, PREFIX) as Args<Params> & CommonArgs, terminal);
  return (await runLocally({ command, ...given }, terminal)).report;
}
