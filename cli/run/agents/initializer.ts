import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { newPlanPath } from "../../../shared/commands/plans.ts";
import { Refusal } from "../../../shared/commands/refusal.ts";
import { firstPlanProblems } from "../../../shared/loop/first-plan.ts";
import { initializerPrompt } from "../../../shared/loop/prompts.ts";
import { logSession, oneLine } from "../../../shared/loop/record.ts";
import type { PlanFile } from "../../../shared/plan/plan-file.ts";
import { error, formatProblem } from "../../../shared/plan/problem.ts";
import { loadProjectFile } from "../../../shared/plan/project-file.ts";
import { count } from "../../../shared/render/text.ts";
import { diskFiles } from "../../work-tree.ts";
import { commitAccepted, commitPlans, land, propose } from "../git/branch.ts";
import { contentHash } from "../git/disk.ts";
import { offerToHooks } from "../git/hooks.ts";
import { awaitGitLocks } from "../git/locks.ts";
import { mergeWork } from "../git/merge.ts";
import { WorkingCopy } from "../git/working-copy.ts";
import type { Halt, Loop } from "../loop.ts";
import { noteLeftOut } from "../verdict/checks.ts";
import { awaitAgent, runAgent } from "./agent.ts";

const ATTEMPTS = 3;

/** Has an agent write the plan for `goal`, until it is fit to lock and commit. */
export async function writeFirstPlan(loop: Loop, goal: string): Promise<Halt | undefined> {
  const { home, options, signal } = loop.setup;
  const { plan: name } = loop.journal;
  const path = newPlanPath(name);
  const { workspace } = await loop.draft();
  let fault: string | undefined;
  loop.occupyHome();

  for (let left = Math.min(ATTEMPTS, options.maxRuns ?? ATTEMPTS); ; left--) {
    signal.throwIfAborted();
    const file = existsSync(join(home.folder, path))
      ? loadProjectFile(diskFiles(home.folder), path)
      : undefined;
    const problems = file ? firstPlanProblems(workspace, file) : [];
    if (file && loop.journal.planCutShort)
      problems.push(
        error({ file: path, line: 1 }, "The run that wrote this plan was cut short.", "Add what it lacks."),
      );
    if (file && problems.length === 0) return adopt(loop, file);
    if (loop.halt) {
      // With a plan begun, the next loop goes on from here.
      if (!file) loop.save({ goal: undefined, busySince: undefined });
      return loop.halt;
    }
    if (left === 0) {
      loop.save({ goal: undefined, busySince: undefined });
      throw new Refusal(
        `The initializer wrote no usable plan in ${count(loop.started, "run")}.`,
        ...problems.slice(0, 20).map(formatProblem),
        ...(fault ? [fault] : []),
        ...(file ? [`Mend ${path} and commit it, or delete it to start again.`] : []),
      );
    }
    if (Date.now() < loop.availability.retryAtMs) await awaitAgent(loop);
    else if (loop.started > 0) await sleep(options.pauseMs, undefined, { signal });
    mkdirSync(dirname(join(home.folder, path)), { recursive: true });
    const prompt = initializerPrompt(goal, name, path, problems);
    const before = contentHash(home, path);
    const didWork = (): boolean => contentHash(home, path) !== before;
    signal.throwIfAborted();
    const ending = await runAgent(loop, { folder: home.folder, path, prompt, checks: [], didWork });
    fault = ending.fault;
    if (fault) loop.say(oneLine(fault));
    loop.save({ planCutShort: ending.excuse !== undefined });
    if (ending.excuse === "unstartable") left = 1;
    else if (ending.excuse) left++;
  }
}

async function adopt(loop: Loop, file: PlanFile): Promise<undefined> {
  const { home } = loop.setup;
  const { tip } = loop.journal;
  const draft = await loop.draft();
  draft.replace(undefined, file.plan?.locked ? file : file.edit([{ kind: "lock" }]));
  const summary = `Planned ${count(draft.plan().total, "step")}.`;
  logSession(draft, summary);

  await awaitGitLocks(loop, home);
  const copy = new WorkingCopy(loop);
  const left = copy.snapshot();
  noteLeftOut(loop, left, { step: file.name, folder: home.folder, base: tip });
  const merged = mergeWork(home, draft.workspace, left.commit, loop.journal);
  const occasion = { subject: `plan ${file.name}` };
  const offer = propose(loop, "tree" in merged ? merged.tree : tip, draft, occasion);
  const keepLeft = (): unknown =>
    loop.notices.add(`The work tree as the initializer left it is at ${home.keep(left.commit)}.`);
  const losesWork = (tree: string): boolean =>
    home.changedPaths(left.commit, tree).some((path) => path !== file.path);
  if (home.commitOf("HEAD") !== tip || losesWork(offer.tree)) keepLeft();

  const answer = await offerToHooks(loop, copy, offer);
  if (answer.refusal && losesWork(tip)) keepLeft();
  const advance = answer.refusal
    ? await commitPlans(loop, copy, propose(loop, tip, draft, occasion))
    : commitAccepted(loop, answer);
  loop.journal.goal = undefined;
  await land(loop, copy, advance);
  loop.say(summary);
}
