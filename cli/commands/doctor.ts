import { existsSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import type { Report } from "../../shared/commands/command.ts";
import { openWorkspace } from "../../shared/formats/open-workspace.ts";
import type { Files } from "../../shared/plan/files.ts";
import {
  errorsFirst,
  formatProblem,
  isError,
  type Problem,
  UnreadableFile,
} from "../../shared/plan/problem.ts";
import { PLANS_FOLDER, planPaths } from "../../shared/plan/project-file.ts";
import type { Workspace } from "../../shared/plan/workspace.ts";
import { count, plainText } from "../../shared/render/text.ts";
import { git } from "../git.ts";
import { agentsInUse } from "../setup/agents.ts";
import { examineDispatch } from "../setup/dispatch.ts";
import { examineGitHub } from "../setup/examine-github.ts";
import { examineWorkflow, findWorkflows } from "../setup/examine-workflow.ts";
import { doubt, type Finding, fault, fine } from "../setup/finding.ts";
import { ignoredPlanLines } from "../setup/ignored.ts";
import { hasMergeDriver } from "../setup/merging.ts";
import { sourceOffer } from "../setup/sources.ts";
import { isTrusted } from "../setup/trust.ts";
import type { Terminal } from "../terminal.ts";
import { diskFiles, findRoot } from "../work-tree.ts";

const LEVEL_MARKS = { ok: "✅", warning: "⚠️", error: "❌" };

export async function doctor(args: { repo: string | undefined }, terminal: Terminal): Promise<Report> {
  const root = findRoot(terminal.cwd);
  const files = diskFiles(root);
  const examinations = [
    () => examinePlans(files),
    () => ignoredPlanLines(root).map(fault),
    () => examineWorkflow(files),
    () => examineTools(root, files, terminal),
    () =>
      examineGitHub(terminal, args.repo, {
        workflows: findWorkflows(files),
        plans: planPaths(files, PLANS_FOLDER),
      }),
  ];
  const findings: Finding[] = [];
  for (const examine of examinations) {
    try {
      findings.push(...(await examine()));
    } catch (thrown) {
      if (!(thrown instanceof UnreadableFile)) throw thrown;
      findings.push(...thrown.problems.map(toFinding));
    }
  }
  const passed = findings.every(({ level }) => level !== "error");
  const rows = findings.map(({ level, text }) => ({ level, message: plainText([text]) }));
  return {
    lines: () => rows.map(({ level, message }) => [`${LEVEL_MARKS[level]} ${message}`]),
    data: () => ({ passed, findings: rows }),
    ...(!passed && { exitCode: 1 }),
  };
}

const toFinding = (problem: Problem): Finding => (isError(problem) ? fault : doubt)(formatProblem(problem));

async function examinePlans(files: Files): Promise<Finding[]> {
  const workspace = await openWorkspace(files);
  return [
    ...planFindings(workspace),
    ...(await sourceOffer(files, workspace.settings)).map(doubt),
    ...examineDispatch(files, workspace.settings),
  ];
}

function planFindings({ planFiles, problems }: Workspace): Finding[] {
  if (problems.length > 0) return errorsFirst(problems).slice(0, 20).map(toFinding);
  if (planFiles.length === 0) return [doubt("There is no plan. Make one with `stepsync new NAME`.")];
  return [fine(`Read ${count(planFiles.length, "valid plan")}.`)];
}

/** Git and the agents start `stepsync` by name. */
function examineTools(root: string, files: Files, { env }: Terminal): Finding[] {
  const merges = hasMergeDriver(root);
  const agents = agentsInUse(files);
  const users = [...(merges ? ["git"] : []), ...agents.map(({ name }) => name)];
  const findings = merges ? [] : [doubt("This clone has no merge driver for plans. Run `stepsync init`.")];
  for (const { name, lacking } of agents)
    for (const part of lacking)
      findings.push(doubt(`There is no stepsync ${part}. Run \`stepsync init --agent ${name}\`.`));
  if (users.length === 0) return findings;
  // `npx` puts its own folders on the PATH for one command only.
  const folders = (env.PATH ?? "").split(delimiter).filter((folder) => !folder.includes("node_modules"));
  const roots = [root, dirname(resolve(root, git(root, "rev-parse", "--git-common-dir") ?? ".git"))];
  for (const { name, trust, needsTrust } of agents) {
    const installed = env.PATH?.split(delimiter).some((folder) => existsSync(join(folder, name)));
    if (installed && !isTrusted(trust, roots, env))
      findings.push(
        doubt(
          `${name} does not trust this folder yet, so it ignores ${needsTrust}. Start \`${name}\` here, and say yes.`,
        ),
      );
  }
  return [
    ...findings,
    folders.some((folder) => existsSync(join(folder, "stepsync")))
      ? fine(`stepsync is on the PATH, and set up for ${users.join(", ")}.`)
      : doubt(`stepsync is not on the PATH, so ${users.join(", ")} cannot start it. Install it globally.`),
  ];
}
