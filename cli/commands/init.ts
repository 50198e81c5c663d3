import type { Report } from "../../shared/commands/command.ts";
import { code, type Line, line, plainText, series } from "../../shared/render/text.ts";
import { git } from "../git.ts";
import { openDraft } from "../local.ts";
import { addWorkflow, doWithoutWorkflow } from "../setup/action.ts";
import { addAgent, updateSkills } from "../setup/agents.ts";
import { addDispatch, updateDispatch } from "../setup/dispatch.ts";
import { ignoredPlanLines } from "../setup/ignored.ts";
import { addAttributes, hasMergeDriver, isSetUp, setMergeDriver } from "../setup/merging.ts";
import { Scaffold } from "../setup/scaffold.ts";
import { addPlan } from "../setup/starter.ts";
import { WORKFLOW_PATH } from "../setup/workflow.ts";
import { withPlansLocked } from "../store.ts";
import type { Terminal } from "../terminal.ts";
import { findRoot } from "../work-tree.ts";

interface InitArgs {
  plan: string | undefined;
  agent: string | undefined;
  action: string | undefined;
  workflow: boolean;
  dispatch: boolean;
}

/** Adds what is missing and keeps what is the user's, so it is safe to repeat. */
export async function init(args: InitArgs, terminal: Terminal): Promise<Report> {
  const root = findRoot(terminal.cwd);
  const { changes, notes } = await withPlansLocked(root, async (save) => {
    const { workspace, context } = await openDraft(root, terminal);
    const scaffold = new Scaffold(workspace.files);
    await addPlan(scaffold, workspace, { root, named: args.plan, today: context.today });
    const { files } = workspace;
    if (args.workflow || args.action !== undefined || files.kind(WORKFLOW_PATH) || !isSetUp(files))
      addWorkflow(scaffold, args.action);
    else doWithoutWorkflow(scaffold);
    addAttributes(scaffold);
    updateSkills(scaffold);
    for (const agent of new Set(args.agent?.split(/[\s,]+/))) addAgent(scaffold, agent);
    if (args.dispatch) addDispatch(scaffold, args.agent);
    else updateDispatch(scaffold);
    save(scaffold.changes);
    return scaffold;
  });

  const written = changes.map(({ path }) => path);
  const done: Line[] = written.map((path) => [`Wrote ${path}`]);
  if (!hasMergeDriver(root)) {
    if (setMergeDriver(root)) done.push(["Set up the merge driver for plans in this clone."]);
    else
      notes.push([
        "The merge driver is not set up. Run init again in a git repository that you can write to.",
      ]);
  }
  notes.push(...ignoredPlanLines(root), ...ignoredGitHubFiles(root, written));
  const closing =
    written.length > 0
      ? line`Commit and push these files. ${code("stepsync doctor")} checks the set-up.`
      : [done.length > 0 ? "The files were in place already." : "Everything is set up already."];
  return {
    lines: () => [...done, ...notes, closing],
    data: () => ({ written, notes: notes.map((note) => plainText([note])) }),
  };
}

function ignoredGitHubFiles(root: string, written: string[]): Line[] {
  const paths = written.filter((path) => path.startsWith(".github/"));
  const ignored = paths.length > 0 ? git(root, "check-ignore", "--", ...paths) : undefined;
  return ignored ? [line`git ignores ${series(ignored.split("\n"))}. Use ${code("git add --force")}.`] : [];
}
