import type { Options, Report } from "../../shared/commands/command.ts";
import { UsageError } from "../../shared/commands/refusal.ts";
import { warningsAbout } from "../../shared/commands/warnings.ts";
import { EXPORTERS } from "../../shared/formats/export.ts";
import { formatProblem } from "../../shared/plan/problem.ts";
import { code, line, series } from "../../shared/render/text.ts";
import { givenFile } from "../given-file.ts";
import { openDraft } from "../local.ts";
import { print, type Terminal } from "../terminal.ts";
import { findRoot } from "../work-tree.ts";

type ExportArgs = Options & { to: string | undefined; plan: string | undefined };

export async function exportPlan(args: ExportArgs, terminal: Terminal): Promise<Report | undefined> {
  const to = args.to?.toLowerCase() ?? "json";
  const exporter = EXPORTERS.get(to);
  if (!exporter)
    throw new UsageError(line`Cannot export to ${code(to)}. Choose one of ${series([...EXPORTERS.keys()])}.`);
  const file = givenFile(args, terminal.cwd);
  const draft = await openDraft(file?.root ?? findRoot(terminal.cwd), terminal, file);
  draft.planOption = args.plan;
  const { text, warnings } = exporter(draft.plan());
  const misread = warningsAbout(draft.workspace, [draft.plan()]).map((each) => [formatProblem(each)]);
  print(terminal, terminal.stderr, [...misread, ...warnings.map((warning) => [`warning: ${warning}`])]);
  if (args.json ? to !== "json" : terminal.stdout.isTTY)
    return { lines: () => [{ block: text.trimEnd() }], data: () => ({ text, warnings }) };
  // A file or a pipe gets every character as it is.
  terminal.stdout.write(text);
  return undefined;
}
