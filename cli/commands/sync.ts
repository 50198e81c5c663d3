import type { Report } from "../../shared/commands/command.ts";
import { Refusal } from "../../shared/commands/refusal.ts";
import { invalidLines } from "../../shared/commands/targets.ts";
import type { GitHub } from "../../shared/github/client.ts";
import { describeWrite } from "../../shared/github/writes.ts";
import { type Reconciled, reconcile, unfinishedText } from "../../shared/mirror/reconcile.ts";
import { buildTree, descendants, type Node, stepOf } from "../../shared/mirror/tree.ts";
import { closureOf, wantedLabels } from "../../shared/mirror/wanted.ts";
import { formatProblem } from "../../shared/plan/problem.ts";
import { openWorkspace, type Workspace } from "../../shared/plan/workspace.ts";
import { planHeading } from "../../shared/render/steps.ts";
import { count, type Line, line, strong } from "../../shared/render/text.ts";
import { connect, findToken } from "../connect.ts";
import { ignoredPlanLines } from "../setup/ignored.ts";
import type { Terminal } from "../terminal.ts";
import { diskFiles, findRoot } from "../work-tree.ts";

/** Long enough for a minute's budget to return, or a dead run's lease to lapse. */
export const PATIENCE_MS = 150_000;
const BAR_WIDTH = 24;

export async function sync(
  args: { repo: string | undefined; "dry-run": boolean },
  terminal: Terminal,
): Promise<Report> {
  const root = findRoot(terminal.cwd);
  const dryRun = args["dry-run"];
  if (dryRun && !findToken(terminal))
    return preview(await openWorkspace(diskFiles(root)), ignoredPlanLines(root));

  const result = await mirrorWithProgress(connect(terminal, args.repo), terminal, dryRun);
  if (result.unavailable) throw new Refusal(result.unavailable);
  if (!result.latest)
    throw new Refusal(result.unfinished ? unfinishedText(result.unfinished) : "GitHub gave no answer.");
  const { seen, mirror } = result.latest;
  const { repository, main } = seen;
  const { invalid } = main.workspace;
  const plans = mirror.roots.map(({ plan, issue }) => ({
    plan,
    url: issue && issue.number > 0 ? `${repository.url}/issues/${issue.number}` : null,
  }));
  const writes = result.writes.map(describeWrite);
  const differing = await differingPlans(root, main.workspace);
  const ignored = ignoredPlanLines(root);
  return {
    lines: () => [
      line`${dryRun ? "Dry run on" : "Mirrored"} ${strong(repository.name)}, from its branch ${main.name}.`,
      ...plans.map(({ plan, url }) => line`${planHeading(plan)}${url ? ` · ${url}` : ""}`),
      ...(main.workspace.planFiles.length === 0 ? [["That branch has no plan."]] : []),
      ...invalid.flatMap(invalidLines),
      ...(invalid.length === 0 ? main.settingsProblems.map((problem) => [formatProblem(problem)]) : []),
      ...(dryRun ? writes.map((write) => [`Would ${write}`]) : []),
      [
        writes.length === 0
          ? "Nothing to write."
          : `${count(writes.length, "write")}${dryRun ? " would be made" : ""}.`,
      ],
      ...[...result.warnings, ...(result.unfinished ? [unfinishedText(result.unfinished)] : [])].map(
        (text) => [text],
      ),
      ...differing.map((path) => [
        `The local ${path} differs from ${main.name} on GitHub, and only that is mirrored. Push or pull.`,
      ]),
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
    }),
    ...((invalid.length > 0 || main.settingsProblems.length > 0 || result.unfinished) && { exitCode: 1 }),
  };
}

export async function mirrorWithProgress(
  github: GitHub,
  { stderr }: Terminal,
  dryRun: boolean,
): Promise<Reconciled> {
  const draw = (text: string): unknown => stderr.isTTY && stderr.write(`\r\u001B[K${text}`);
  try {
    return await reconcile(github, {
      dryRun,
      patienceMs: PATIENCE_MS,
      onProgress({ written, left, waitMs }) {
        const filled = Math.round((written / (written + left)) * BAR_WIDTH);
        const waiting = waitMs >= 1000 ? `, waiting ${Math.ceil(waitMs / 1000)} s for GitHub's limit` : "";
        const text = `${written} written, about ${left} left${waiting}`;
        if (
          !draw(`${"█".repeat(filled)}${"░".repeat(BAR_WIDTH - filled)} ${text}`) &&
          !stderr.isTTY &&
          waiting
        )
          stderr.write(`${text}\n`);
      },
    });
  } finally {
    draw("");
  }
}

async function differingPlans(root: string, remote: Workspace): Promise<string[]> {
  const local = await openWorkspace(diskFiles(root), remote.settings);
  // Git may convert line ends on checkout.
  const textOf = ({ planFiles }: Workspace, path: string): string | undefined =>
    planFiles.find((file) => file.path === path)?.text.replaceAll("\r", "");
  return local.planFiles
    .map(({ path }) => path)
    .filter((path) => textOf(local, path) !== textOf(remote, path));
}

/** With no token, the issues that the local plans would get. */
function preview(workspace: Workspace, ignored: Line[]): Report {
  const depth = (node: Node): number => (node.parent ? 1 + depth(node.parent) : 0);
  const issues = workspace.plans
    .flatMap((plan) => descendants(buildTree(plan, () => undefined)))
    .map((node) => {
      const step = stepOf(node);
      const labels = wantedLabels(workspace.files, node).map(({ name }) => name);
      return {
        title: node.title,
        depth: depth(node),
        closed: step ? closureOf(step) !== undefined : node.plan.complete,
        labels,
        blockedBy: step?.deps.map(({ id }) => id) ?? [],
      };
    });
  return {
    lines: () => [
      [`There is no GitHub token, so this previews the local plans: ${count(issues.length, "issue")}.`],
      ...issues.map(({ title, depth, closed, labels }) => [
        `${"  ".repeat(depth)}${title} (${closed ? "closed" : "open"}; ${labels.join(", ")})`,
      ]),
      ...workspace.invalid.flatMap(invalidLines),
      ...ignored,
    ],
    data: () => ({ issues, problems: workspace.problems }),
    ...(workspace.invalid.length > 0 && { exitCode: 1 }),
  };
}
