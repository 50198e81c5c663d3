import { adopt } from "./adopt.ts";
import { archive, restore } from "./archive.ts";
import { COMMON_PARAMS, type Command, defineCommand } from "./command.ts";
import { findCommand } from "./grammar.ts";
import { commandHelp, HELP, helpReport, overview } from "./help.ts";
import { met } from "./met.ts";
import { list, newPlan, setContext, switchPlan } from "./plans.ts";
import { complete, start } from "./progress.ts";
import { report } from "./report.ts";
import { brief, recall } from "./resume.ts";
import { save } from "./save.ts";
import { SPELLINGS, set } from "./set.ts";
import { show } from "./show.ts";
import { cancel, defer, hold, release, reopen } from "./status-changes.ts";
import { add, addComment, move, remove } from "./step-edits.ts";
import { blocked, graph, next, ready, status } from "./views.ts";

/** The one table of commands. Comments, the CLI, MCP tools, help and the reference all read it. */
export const SECTIONS: [heading: string, commands: Command[]][] = [
  ["Look", [status, next, ready, blocked, show, report, graph, brief, recall]],
  ["Work", [start, save, complete, reopen, hold, release, defer, cancel]],
  ["Edit", [add, adopt, remove, move, set, ...SPELLINGS, setContext, met, addComment]],
  ["Plans", [newPlan, list, switchPlan, archive, restore]],
];

export const COMMANDS: Command[] = SECTIONS.flatMap(([, commands]) => commands);

const helpInComments = defineCommand({
  ...HELP,
  run({ command }, { context: { prefix } }) {
    const sections: typeof SECTIONS = SECTIONS.map(([heading, commands]) => [
      heading,
      commands.filter((each) => !each.terminalOnly),
    ]);
    const block = command
      ? commandHelp(findCommand(COMMANDS, command, prefix), COMMON_PARAMS, prefix)
      : overview(sections, COMMON_PARAMS, prefix);
    return helpReport(block);
  },
});

export const COMMENT_COMMANDS: Command[] = [...COMMANDS, helpInComments];
