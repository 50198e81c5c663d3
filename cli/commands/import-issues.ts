import { issueToAdopt } from "../../shared/commands/adopt.ts";
import { choosePlan } from "../../shared/commands/choose-plan.ts";
import type { Report } from "../../shared/commands/command.ts";
import type { Draft } from "../../shared/commands/draft.ts";
import { newPlan } from "../../shared/commands/plans.ts";
import { Refusal, UsageError } from "../../shared/commands/refusal.ts";
import { runCommand } from "../../shared/commands/run.ts";
import { stepsForIssues } from "../../shared/formats/issues.ts";
import type { GitHub } from "../../shared/github/client.ts";
import {
  type OpenIssue,
  openBelow,
  openInMilestone,
  openWithLabel,
} from "../../shared/github/open-issues.ts";
import { PATIENCE_MS } from "../../shared/mirror/write/limits.ts";
import { persist } from "../../shared/mirror/write/retry.ts";
import type { Edit } from "../../shared/plan/edit.ts";
import { adoptingSteps } from "../../shared/plan/issue-numbers.ts";
import { idFromName } from "../../shared/plan/names.ts";
import type { PlanView } from "../../shared/plan/state.ts";
import { storedStep } from "../../shared/plan/step-fields.ts";
import { planFileNamed } from "../../shared/plan/workspace.ts";
import { labelKey, planLabel } from "../../shared/render/labels.ts";
import { code, count, firstLines, line, series } from "../../shared/render/text.ts";
import { connect } from "../connect.ts";
import { changePlans } from "../local.ts";
import type { Terminal } from "../terminal.ts";
import { findRoot } from "../work-tree.ts";

const SELECTORS = {
  label: openWithLabel,
  milestone: openInMilestone,
  parent: (github: GitHub, written: string) => openBelow(github, issueToAdopt(written)),
};

type Selector = keyof typeof SELECTORS;
type Args = Record<Selector | "file" | "name" | "plan" | "repo", string | undefined> & { replace: boolean };

/** Adds a step for each open issue that has none yet. It writes nothing to GitHub. */
export async function importIssues(args: Args, terminal: Terminal): Promise<Report> {
  const [selector, another] = (Object.keys(SELECTORS) as Selector[]).filter((name) => args[name]);
  if (!selector || another || args.file || args.replace) {
    throw new UsageError(
      line`Give ${code("--issues")} one of ${code("--label NAME")}, ${code("--milestone TITLE")} and ${code("--parent NUMBER")}, and no file or ${code("--replace")}.`,
    );
  }
  const [value = "", github] = [args[selector], connect(terminal, args.repo)];
  const found = await persist(github, PATIENCE_MS, () => SELECTORS[selector](github, value));
  if (found.length === 0)
    throw new Refusal(line`No open issue of ${github.repo} has the ${selector} ${code(value)}.`);

  const name =
    args.name ??
    args.plan ??
    idFromName(selector === "parent" ? `issue ${issueToAdopt(value)}` : value, new Set());
  return changePlans(findRoot(terminal.cwd), terminal, (draft) => addSteps(draft, name, found));
}

function addSteps(draft: Draft, name: string, found: OpenIssue[]): Report {
  const adopted = adoptingSteps(draft.workspace.plans);
  const ourLabels = new Set(draft.workspace.planFiles.map((file) => labelKey(planLabel(file.name))));
  const isInPlan = ({ number, labels }: OpenIssue): boolean =>
    adopted.has(number) || labels.some((label) => ourLabels.has(labelKey({ name: label })));
  const fresh = found.filter((issue) => !isInPlan(issue));
  const locked = fresh.filter((issue) => issue.locked).map(({ number }) => `#${number}`);
  const issues = fresh.filter((issue) => !issue.locked);
  const skipped = [
    ...(fresh.length < found.length
      ? [[`In a plan already: ${count(found.length - fresh.length, "issue")}.`]]
      : []),
    ...(locked.length > 0
      ? [line`Left out, since stepsync cannot comment on a locked issue: ${series(locked)}.`]
      : []),
  ];
  if (issues.length === 0)
    return { lines: () => [["Nothing to import."], ...skipped], data: () => ({ issues: [] }) };

  if (!planFileNamed(draft.workspace, name))
    runCommand(draft, { command: newPlan, words: [name], options: {} });
  const before = choosePlan(draft.workspace, name, undefined);
  const { plan: read, problems, dropped } = stepsForIssues(draft.workspace, before, issues);
  const plan = draft.edit(
    before,
    read.steps.map((step, index): Edit => {
      const deps = step.deps.map(({ id, type }) => ({ id: withinPlan(before, id), type }));
      return {
        kind: "insert",
        index: before.steps.length + index,
        fields: { ...storedStep({ ...step, deps }), id: step.id },
      };
    }),
  );
  return {
    lines: () => [
      [`Imported ${count(issues.length, "issue")} into ${plan.path}:`],
      ...firstLines(
        read.steps.map((step) => [`  #${step.issue} ${step.name}`]),
        50,
      ),
      ...skipped,
      ...problems.map(({ cause }) => [cause]),
      ["They are adopted when that file reaches the default branch."],
    ],
    data: () => ({ plan: plan.name, path: plan.path, issues: issues.map(({ number }) => number), dropped }),
  };
}

const withinPlan = ({ name, byId }: PlanView, id: string): string =>
  id.startsWith(`${name}/`) && byId.has(id.slice(name.length + 1)) ? id.slice(name.length + 1) : id;
