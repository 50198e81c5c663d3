import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { newPlanPath } from "../../shared/commands/plans.ts";
import { Refusal } from "../../shared/commands/refusal.ts";
import { firstPlanProblems } from "../../shared/loop/first-plan.ts";
import { initializerPrompt } from "../../shared/loop/prompts.ts";
import { logSession, oneLine } from "../../shared/loop/record.ts";
import type { PlanFile } from "../../shared/plan/plan-file.ts";
import { formatProblem } from "../../shared/plan/problem.ts";
import { loadProjectFile } from "../../shared/plan/project-file.ts";
import { count } from "../../shared/render/text.ts";
import { diskFiles } from "../work-tree.ts";
import { runAgent } from "./agent.ts";
import { clearGitLocks, gather, keep, snapshot } from "./gather.ts";
import { commitDraft, land } from "./land.ts";
import type { Loop } from "./loop.ts";

const ATTEMPTS = 3;

/** Has an agent write the plan for `goal`, until it is fit to lock and commit. */
export async function initialize(loop: Loop, goal: string): Promise<void> {
  const { home, options, signal } = loop.setup;
  const { plan: name } = loop.journal;
  const path = newPlanPath(name);
  const { workspace } = await loop.draft();
  let fault: string | undefined;

  for (let left = Math.min(ATTEMPTS, options.maxRuns ?? ATTEMPTS); ; left--) {
    signal.throwIfAborted();
    const file = existsSync(join(home.folder, path))
      ? loadProjectFile(diskFiles(home.folder), path)
      : undefined;
    const problems = file ? firstPlanProblems(workspace, file) : [];
    if (file && problems.length === 0) return adopt(loop, file);
    if (left === 0) {
      loop.save({ goal: undefined });
      throw new Refusal(
        `The initializer wrote no usable plan in ${count(loop.started, "run")}.`,
        ...problems.slice(0, 20).map(formatProblem),
        ...(fault ? [fault] : []),
        ...(file ? [`Mend ${path} and commit it, or delete it to start again.`] : []),
      );
    }
    if (loop.started > 0) await sleep(options.pauseMs, undefined, { signal });
    mkdirSync(dirname(join(home.folder, path)), { recursive: true });
    const prompt = initializerPrompt(goal, name, path, problems);
    const ending = await runAgent(loop, { folder: home.folder, path, prompt });
    fault = ending.fault;
    if (fault) loop.say(oneLine(fault));
    if (ending.unstartable) left = 1;
  }
}

async function adopt(loop: Loop, file: PlanFile): Promise<void> {
  const { home } = loop.setup;
  const { tip, branch } = loop.journal;
  const draft = await loop.draft();
  draft.replace(undefined, file.plan?.locked ? file : file.edit([{ kind: "lock" }]));
  const summary = `Planned ${count(draft.plan().total, "step")}.`;
  logSession(draft, summary);

  await clearGitLocks(home, branch);
  const left = snapshot(home);
  const gathered = gather(home, draft.workspace, left, tip);
  const commit = commitDraft(
    loop,
    home,
    "tree" in gathered ? gathered.tree : tip,
    draft,
    `Plan ${file.name}`,
  );
  if (home.commitOf("HEAD") !== tip || home.differences(left, commit).some((path) => path !== file.path))
    loop.notices.add(`The work tree as the initializer left it is at ${keep(home, left)}.`);
  // Noted first: a loop that dies here would otherwise take its own commit for the initializer's.
  loop.save({ tip: commit, goal: undefined, dirty: true });
  land(loop, commit);
  loop.save({ dirty: false });
  loop.say(summary);
}
