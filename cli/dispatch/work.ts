import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { stepByFullId } from "../../shared/commands/find-step.ts";
import { openBase } from "../../shared/formats/open-workspace.ts";
import { commitMessage, DEFAULT_TEMPLATE } from "../../shared/loop/commit-message.ts";
import { isProgressOnly } from "../../shared/plan/field-changes.ts";
import { fullId, type StepView } from "../../shared/plan/state.ts";
import type { Checkout } from "../run/git/checkout.ts";
import { withPlansOf } from "../run/git/merge.ts";

// The agent's job hands in two files: the loop's closing account, and its commits as a git bundle.
// The agent could have written anything into them, so nothing of them is checked out or run.

/** The most of any one of the agent's texts that goes into the plan. */
export const MAX_TEXT = 10_000;
const WORKFLOW_FILES = /^\.github($|\/(workflows|actions)(\/|$))/i;

const accountSchema = z.object({
  stop: z.string(),
  unexplained: z.optional(z.boolean()),
  runs: z.int(),
  notices: z.array(z.string()),
});
export type Account = z.infer<typeof accountSchema>;

export interface Work {
  /** The step as the loop left it. */
  step: StepView;
  /** The changes as one commit, without the plans: progress written there would conflict with other agents'. */
  commit: string;
  isEmpty: boolean;
  /** On a pushed branch those would run with the repository's secrets, before anyone has reviewed them. */
  changesWorkflows: boolean;
  planChanges: string | undefined;
}

/** There is none if the job was cut off. */
export function readAccount(folder: string): Account | undefined {
  try {
    const told = JSON.parse(readFileSync(join(folder, "account.json"), "utf8"));
    return told.error ? { stop: "error", runs: 0, notices: [] } : z.parse(accountSchema, told);
  } catch {
    return undefined;
  }
}

/** There is none if the loop made no commit, or the bundle does not go with this repository. */
export async function readWork(home: Checkout, folder: string, claimed: StepView): Promise<Work | undefined> {
  const bundle = join(folder, "work.bundle");
  if (!existsSync(bundle) || home.ask("fetch", "--quiet", bundle, "HEAD") === undefined) return undefined;
  const tip = home.git("rev-parse", "FETCH_HEAD");
  const base = home.ask("merge-base", "HEAD", tip);
  if (!base) return undefined;
  const [before, after] = await Promise.all([openBase(home.files(base)), openBase(home.files(tip))]);
  const [then, step] = [before, after].map((workspace) => stepByFullId(workspace, fullId(claimed)));
  if (!step) return undefined;

  const { id, name, plan } = claimed;
  const tree = withPlansOf(home, before, base, tip);
  const paths = home.changedPaths(base, tree);
  const subject = `${step.status === "done" ? "complete" : "checkpoint"} ${id}: ${name}`;
  const message = commitMessage(DEFAULT_TEMPLATE, plan.name, { subject, step: id, body: step.summary });
  const planChanges = isProgressOnly(then?.plan.file.plan, step.plan.file.plan)
    ? undefined
    : home.git("--literal-pathspecs", "diff", base, tip, "--", plan.path);
  return {
    step,
    commit: home.commit(tree, base, message),
    isEmpty: paths.length === 0,
    changesWorkflows: paths.some((path) => WORKFLOW_FILES.test(path)),
    planChanges,
  };
}
