import manifest from "../package.json" with { type: "json" };
import type { Args, Command, Invocation, Params, Report } from "../shared/commands/command.ts";
import { bindWords, parseCommand } from "../shared/commands/grammar.ts";
import { Refusal, UsageError } from "../shared/commands/refusal.ts";
import { UnreadableFile } from "../shared/plan/problem.ts";
import { SETTINGS_PATH } from "../shared/plan/settings.ts";
import { plainText } from "../shared/render/text.ts";
import { FILE_PARAMS } from "./given-file.ts";
import { runLocally } from "./local.ts";
import { PREFIX, TABLE, TERMINAL_PARAMS } from "./table.ts";
import { print, type Terminal } from "./terminal.ts";
import type { CommonArgs, Tool } from "./tool.ts";

/** Runs one command line, and returns the exit code: 0 done, 1 refused or failed, 2 wrong usage or unreadable input. */
export async function runCli(argv: string[], terminal: Terminal): Promise<number> {
  const options = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  // Known before parsing, so that a command line which is not understood gets its error as JSON too.
  let json = options.includes("--json");
  if (argv[0] === "--version") {
    terminal.stdout.write(`${manifest.version}\n`);
    return 0;
  }
  try {
    const wantsHelp = options.includes("--help") || options.at(-1) === "-h";
    const words = wantsHelp ? ["help", ...options.slice(0, 1).filter((word) => !word.startsWith("-"))] : argv;
    const invocation = parseCommand(TABLE, TERMINAL_PARAMS, words, PREFIX);
    json ||= invocation.options.json === true;
    let report = await dispatch(invocation, terminal);
    if (report && invocation.options["update-plan"])
      report = await (await import("./update-plan.ts")).withUpdatePlan(report, invocation.options, terminal);
    if (report && json) printJson(terminal, report.data());
    else if (report) print(terminal, terminal.stdout, report.lines());
    return report?.exitCode ?? 0;
  } catch (thrown) {
    printFailure(thrown, json, terminal);
    // Any other code from a hook interrupts the agent, or keeps it from stopping.
    if (argv[0] === "hook") return 0;
    return thrown instanceof UsageError || thrown instanceof UnreadableFile ? 2 : 1;
  }
}

const printJson = ({ stdout }: Terminal, data: object): unknown => stdout.write(`${JSON.stringify(data)}\n`);

function printFailure(thrown: unknown, json: boolean, terminal: Terminal): void {
  const message = thrown instanceof Error ? thrown.message : String(thrown);
  const lines = thrown instanceof Refusal ? thrown.lines : [[message]];
  const problems = thrown instanceof UnreadableFile ? thrown.problems : undefined;
  if (json) printJson(terminal, { error: plainText(lines), problems });
  print(terminal, terminal.stderr, lines);
  if (terminal.env.STEPSYNC_DEBUG && thrown instanceof Error) terminal.stderr.write(`${thrown.stack}\n`);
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
