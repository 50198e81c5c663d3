import { invalidLines } from "../../shared/commands/choose-plan.ts";
import type { Report } from "../../shared/commands/command.ts";
import { Refusal, UsageError } from "../../shared/commands/refusal.ts";
import { openWorkspace } from "../../shared/formats/open-workspace.ts";
import { readRepository } from "../../shared/github/repository.ts";
import { describeWrite } from "../../shared/github/writes.ts";
import type { Branch } from "../../shared/mirror/observe/snapshot.ts";
import { unfinishedText } from "../../shared/mirror/passes.ts";
import { formatProblem } from "../../shared/plan/problem.ts";
import type { Workspace } from "../../shared/plan/workspace.ts";
import { planHeading } from "../../shared/render/steps.ts";
import { count, line, strong } from "../../shared/render/text.ts";
import { connect, findToken, namesRepository } from "../connect.ts";
import { mirrorWithProgress } from "../mirror-progress.ts";
import { ignoredPlanLines } from "../setup/ignored.ts";
import type { Terminal } from "../terminal.ts";
import { diskFiles, findRoot } from "../work-tree.ts";
import { preview } from "./sync-preview.ts";

export async function sync(
  args: { plan: string | undefined; repo: string | undefined; "dry-run": boolean },
  terminal: Terminal,
): Promise<Report> {
  if (args.plan !== undefined) throw new UsageError("sync mirrors every plan, and takes no --plan.");
  const root = findRoot(terminal.cwd);
  const dryRun = args["dry-run"];
  const previewLocal = async (why: string): Promise<Report> =>
    preview(await openWorkspace(diskFiles(root)), why, ignoredPlanLines(root));
  if (dryRun && !findToken(terminal)) return previewLocal("There is no GitHub token");
  if (dryRun && !namesRepository(terminal, args.repo)) return previewLocal("There is no origin remote");

  const github = connect(terminal, args.repo);
  const result = await mirrorWithProgress(github, terminal, { dryRun, whole: true });
  if (dryRun && result.unavailable && !(await readRepository(github)).defaultBranch)
    return previewLocal("Nothing has been pushed yet");
  if (result.unavailable) throw new Refusal(result.unavailable);
  if (!result.latest)
    throw new Refusal(result.unfinished ? unfinishedText(result.unfinished) : "GitHub gave no answer.");
  const { repository, main, mirror } = result.latest;
  const { invalid } = main.workspace;
  const plans = mirror.workspace.plans.map((plan) => {
    const issue = mirror.roots.find((each) => each.plan === plan)?.issue;
    return { plan, url: issue && issue.number > 0 ? `${repository.url}/issues/${issue.number}` : null };
  });
  const writes = result.writes.map(describeWrite);
  const tally = `${count(writes.length, "write")}${dryRun ? " would be made" : ""}.`;
  const local = await openWorkspace(diskFiles(root), main.workspace.settings);
  const differing = differingPlans(local, main.workspace);
  const unpushed = dryRun ? await previewUnpushed(root, main) : undefined;
  const ignored = ignoredPlanLines(root);
  return {
    lines: () => [
      line`${dryRun ? "Dry run on" : "Mirrored"} ${strong(repository.name)}, from its branch ${main.name}.`,
      ...plans.map(({ plan, url }) => line`${planHeading(plan)}${url ? ` · ${url}` : ""}`),
      ...(main.workspace.planFiles.length === 0 ? [["That branch has no plan."]] : []),
      ...invalid.flatMap(invalidLines),
      ...(invalid.length === 0 ? main.settingsProblems.map((problem) => [formatProblem(problem)]) : []),
      ...(dryRun ? writes.map((write) => [`Would ${write}`]) : []),
      [writes.length === 0 ? "Nothing to write." : tally],
      ...result.warnings.map((warning) => [warning]),
      ...(result.unfinished ? [[unfinishedText(result.unfinished)]] : []),
      ...differing.map((path) => [
        `The local ${path} differs from ${main.name} on GitHub, and only that is mirrored. Push or pull.`,
      ]),
      ...(unpushed?.lines() ?? []),
      ...ignored,
    ],
    data: () => ({
      repository: repository.name,
      branch: main.name,
      plans: plans.map(({ plan, url }) => ({ name: plan.name, done: plan.done, total: plan.total, url })),
      problems: main.workspace.problems,
      writes,
      left: result.unfinished?.left ?? 0,
      warnings: result.warnings,
      differing,
      ...(unpushed && { preview: unpushed.data() }),
    }),
    ...((invalid.length > 0 || main.settingsProblems.length > 0 || result.unfinished) && { exitCode: 1 }),
  };
}

/** The settings may be unpushed too, so this goes by the local ones. */
async function previewUnpushed(root: string, { name, workspace }: Branch): Promise<Report | undefined> {
  const local = await openWorkspace(diskFiles(root));
  const isNew = (plan: { name: string }): boolean =>
    !workspace.planFiles.some((file) => file.name === plan.name);
  const [plans, invalid] = [local.plans.filter(isNew), local.invalid.filter(isNew)];
  const names = [...plans, ...invalid].map((plan) => `"${plan.name}"`).join(", ");
  return names ? preview({ ...local, plans, invalid }, `${name} does not have ${names} yet`) : undefined;
}

function differingPlans(local: Workspace, remote: Workspace): string[] {
  // Git may convert line ends on checkout.
  const textOf = ({ planFiles }: Workspace, path: string): string | undefined =>
    planFiles.find((file) => file.path === path)?.text.replaceAll("\r", "");
  return local.planFiles
    .map(({ path }) => path)
    .filter((path) => textOf(local, path) !== textOf(remote, path));
}
