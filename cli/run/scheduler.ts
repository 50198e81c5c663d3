import { setTimeout as sleep } from "node:timers/promises";
import { callerNames } from "../../shared/commands/caller.ts";
import { findStep } from "../../shared/commands/find-step.ts";
import { UsageError } from "../../shared/commands/refusal.ts";
import { holdStep, stepIn } from "../../shared/loop/record.ts";
import { exhaustion, MAX_RUNS_PER_STEP, sideBySide, workable } from "../../shared/loop/schedule.ts";
import type { StepView } from "../../shared/plan/state.ts";
import { withPlansLocked } from "../store.ts";
import { awaitAgent } from "./agents/agent.ts";
import { type EndedRun, openRun } from "./agents/executor.ts";
import { landDraft, push } from "./git/branch.ts";
import { contentHash } from "./git/disk.ts";
import { noteOutsideChanges } from "./git/outside-changes.ts";
import type { Halt, Loop } from "./loop.ts";
import { recheckDoneSteps } from "./verdict/last-check.ts";
import { judgeRun } from "./verdict/verdict.ts";

export type Stop =
  "complete" | "step-done" | "nothing-ready" | "max-runs" | "no-agent" | "interrupted" | Halt;

/** Runs agents on the plan's steps until there is a reason to stop. Only the agents work side by side. */
export async function scheduleRuns(loop: Loop): Promise<Stop> {
  const { home, options, signal } = loop.setup;
  const running = new Map<string, Promise<EndedRun>>();
  const first = await loop.draft();
  const only = options.step === undefined ? undefined : findStep(first, options.step);
  if (only && only.plan !== first.plan()) throw new UsageError(`Add --plan for the plan of "${only.id}".`);
  const slots = Math.min(options.parallel, first.plan().maxInProgress ?? options.parallel);
  let runsLeft =
    options.maxRuns === undefined
      ? MAX_RUNS_PER_STEP * first.plan().total
      : options.maxRuns - loop.started + loop.excused;
  let rested = loop.started === 0 || options.pauseMs === 0;
  let unstartable = false;
  let pushed: string | undefined;
  const planOnDisk = (): string => contentHash(home, first.files.realPath(first.plan().path));

  try {
    for (;;) {
      const seen = planOnDisk();
      await noteOutsideChanges(loop);
      if (options.push && pushed !== loop.journal.tip && !signal.aborted) {
        const failure = await push(loop);
        if (failure) loop.say(failure);
        pushed = loop.journal.tip;
        // The push took time, in which a person may have changed something.
        continue;
      }
      const plan = (await loop.draft()).plan();
      const waiting = workable(plan, callerNames(first.context, plan)).filter(
        ({ id }) => !running.has(id) && id === (only?.id ?? id),
      );
      const spent = waiting.find(({ id }) => exhaustion(loop.tally(id)));
      if (spent) {
        await holdExhausted(loop, spent);
        continue;
      }

      const room = signal.aborted || unstartable || loop.halt ? 0 : Math.min(slots - running.size, runsLeft);
      const busy = [...running.keys()].flatMap((id) => plan.byId.get(id) ?? []);
      const next = sideBySide(loop.availability.inTurn(waiting), busy, room);
      const starting = Date.now() < loop.availability.retryAtMs ? [] : next;
      if (starting.length < next.length && running.size === 0) {
        await awaitAgent(loop);
        rested = true;
        continue;
      }
      if (starting.length > 0 && !rested) {
        await sleep(options.pauseMs, undefined, { signal }).catch(() => {});
        rested = true;
        continue;
      }
      if (starting.length > 0 && options.parallel === 1) {
        // People's commands take this lock too. Each is either noticed here, or finds the work tree occupied.
        const edited = await withPlansLocked(home.folder, async () => {
          if (planOnDisk() === seen) loop.occupyHome();
          return loop.journal.busySince === undefined;
        });
        if (edited) continue;
      }
      for (const { id } of starting) {
        const { ended } = await openRun(loop, id);
        // A failure is met below, and must not count as unhandled until then.
        ended.catch(() => {});
        running.set(id, ended);
        runsLeft--;
      }

      if (running.size > 0) {
        const ended = await Promise.race(running.values());
        running.delete(ended.run.step);
        unstartable ||= ended.excuse === "unstartable";
        if (ended.excuse === "unavailable") runsLeft++;
        rested = options.pauseMs === 0;
        await judgeRun(loop, ended.run);
      } else if (signal.aborted) return "interrupted";
      else if (only && plan.byId.get(only.id)?.status === "done") return "step-done";
      else if (!plan.complete) return whyUnfinished(loop, unstartable, waiting);
      else if (loop.setupFailed) return "setup-failed";
      else if (await recheckDoneSteps(loop)) return "complete";
    }
  } finally {
    if (running.size > 0) loop.setup.stopAgents();
    await Promise.allSettled(running.values());
  }
}

function whyUnfinished({ halt }: Loop, unstartable: boolean, waiting: StepView[]): Stop {
  if (unstartable) return "no-agent";
  return waiting.length > 0 ? (halt ?? "max-runs") : "nothing-ready";
}

async function holdExhausted(loop: Loop, { id, name }: StepView): Promise<void> {
  const tally = loop.tally(id);
  const reason = exhaustion(tally) ?? "";
  // Whoever releases it gives it a fresh start.
  Object.assign(tally, { runs: 0, idle: 0 });
  const draft = await loop.draft();
  holdStep(draft, stepIn(draft, id), reason.replace(/\.?\s*$/, ""));
  await landDraft(loop, draft, { subject: `hold ${id}: ${name}`, step: id });
  loop.say(`${id}: Held. ${reason}`);
}
