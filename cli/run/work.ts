import { setTimeout as sleep } from "node:timers/promises";
import type { Draft } from "../../shared/commands/draft.ts";
import { holdStep, logSession, oneLine, sendBack, stepIn } from "../../shared/loop/record.ts";
import { exhaustion, MAX_RUNS_PER_STEP, workable } from "../../shared/loop/schedule.ts";
import { inState, type StepView } from "../../shared/plan/state.ts";
import { type EndedRun, execute } from "./execute.ts";
import { shortfalls } from "./inspect.ts";
import { landBesideStrays, landDraft, push } from "./land.ts";
import type { Loop } from "./loop.ts";
import { settle } from "./settle.ts";

export type Stop = "complete" | "nothing-ready" | "max-runs" | "no-agent" | "interrupted";

/** Runs agents on the plan's steps until there is a reason to stop. Verdicts are reached one at a time. */
export async function workThrough(loop: Loop): Promise<Stop> {
  const { options, signal } = loop.setup;
  const running = new Map<string, Promise<EndedRun | string>>();
  const first = await loop.draft();
  const owner = first.context.actor();
  const slots = Math.min(options.parallel, first.plan().maxInProgress ?? options.parallel);
  let runsLeft =
    options.maxRuns === undefined ? MAX_RUNS_PER_STEP * first.plan().total : options.maxRuns - loop.started;
  let pauseMs = loop.started > 0 ? options.pauseMs : 0;
  let unstartable = false;
  let pushed: string | undefined;

  // An interruption before the agent starts leaves nothing to judge, so the step's id comes back instead.
  const launch = (id: string): Promise<EndedRun | string> =>
    sleep(pauseMs, undefined, { signal })
      .then(() => execute(loop, id))
      .catch((thrown) => (thrown?.name === "AbortError" ? id : Promise.reject(thrown)));

  try {
    for (;;) {
      if (options.push && pushed !== loop.journal.tip && !signal.aborted) {
        const failure = push(loop);
        if (failure) loop.say(failure);
        pushed = loop.journal.tip;
      }
      const draft = await loop.draft();
      const waiting = workable(draft.plan(), owner).filter(({ id }) => !running.has(id));
      if (waiting.some((step) => holdIfExhausted(loop, draft, step))) continue;

      const room = signal.aborted || unstartable ? 0 : Math.min(slots - running.size, runsLeft);
      for (const { id } of waiting.slice(0, room)) {
        running.set(id, launch(id));
        runsLeft--;
      }
      pauseMs = options.pauseMs;

      if (running.size > 0) {
        const ended = await Promise.race(running.values());
        running.delete(typeof ended === "string" ? ended : ended.run.step);
        if (typeof ended === "string") continue;
        unstartable ||= ended.unstartable;
        await settle(loop, ended.run);
      } else if (signal.aborted) return "interrupted";
      else if (!draft.plan().complete) return whyUnfinished(unstartable, waiting);
      else if (await recheck(loop, draft)) return "complete";
    }
  } finally {
    loop.setup.stopAgents();
    await Promise.allSettled(running.values());
  }
}

function whyUnfinished(unstartable: boolean, waiting: StepView[]): Stop {
  if (unstartable) return "no-agent";
  return waiting.length > 0 ? "max-runs" : "nothing-ready";
}

function holdIfExhausted(loop: Loop, draft: Draft, step: StepView): boolean {
  const tally = loop.tally(step.id);
  const reason = exhaustion(tally);
  if (!reason) return false;
  // Whoever releases it gives it a fresh start.
  Object.assign(tally, { runs: 0, idle: 0 });
  loop.save();
  holdStep(draft, step, reason.replace(/\.?\s*$/, ""));
  landDraft(loop, draft, oneLine(`Hold ${step.id}: ${step.name}`));
  loop.say(`${step.id}: Held. ${reason}`);
  return true;
}

/** Later steps can break earlier ones. Checks them all again, and reopens those that no longer hold. */
async function recheck(loop: Loop, draft: Draft): Promise<boolean> {
  loop.say("Checking every finished step again.");
  loop.save({ dirty: true });
  landBesideStrays(loop, draft.workspace, loop.journal.tip);
  const { home } = loop.setup;
  const broken = await shortfalls(
    loop,
    home.folder,
    home.files(loop.journal.tip),
    inState(draft.plan(), "done"),
  );
  for (const [{ id }, shortfall] of broken) {
    const reason = `It was done, but now ${shortfall}`;
    sendBack(draft, stepIn(draft, id), undefined, [reason]);
    logSession(draft, `${id}: ${oneLine(reason)}`);
    const tally = loop.tally(id);
    Object.assign(tally, { idle: tally.idle + 1, reason: oneLine(reason) });
    loop.finished.delete(id);
    loop.say(`${id}: ${oneLine(reason)}`);
  }
  if (broken.size > 0)
    landDraft(loop, draft, oneLine(`Reopen ${[...broken.keys()].map(({ id }) => id).join(", ")}`));
  else landBesideStrays(loop, draft.workspace, loop.journal.tip);
  loop.save({ dirty: false });
  return broken.size === 0;
}
