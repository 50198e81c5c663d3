import type { GivenCommand, StepName } from "../commands/given.ts";
import { resembles } from "../plan/compare.ts";
import { fingerprint } from "../plan/names.ts";
import { sameName, type Workspace } from "../plan/workspace.ts";
import type { Entry } from "./entry.ts";

const MAX_NAMES = 20;

/** What it takes to know a plan again under another name, and to mistake no other for it. */
export function likenessOf({ plans, planFiles }: Workspace, plan: string): Entry["likeness"] {
  const steps = plans.find(({ name }) => name === plan)?.steps ?? [];
  // An even sample, since a plan's issues follow it by the share of all its steps that remain.
  const stride = Math.ceil(steps.length / MAX_NAMES);
  return {
    steps: steps.filter((_, index) => index % stride === 0).map(({ name }) => fingerprint(name)),
    others: planFiles.flatMap(({ name }) => (name === plan ? [] : fingerprint(name))),
  };
}

/** A plan has been renamed if it is gone, and just one that has come since has most of its steps. */
function newName({ plans, planFiles, archive }: Workspace, { plan, likeness }: Entry): string | undefined {
  if (!likeness || archive.has(plan) || planFiles.some(({ name }) => name === plan)) return undefined;
  const then = likeness.steps.map((name) => ({ name }));
  const [only, another] = plans.filter(({ name, steps }) => {
    const now = steps.map((step) => ({ name: fingerprint(step.name) }));
    return !likeness.others.includes(fingerprint(name)) && resembles(now, then);
  });
  return another ? undefined : only?.name;
}

/** The entry, with commands that name its plan as the default branch does now. */
export function followingPlan(main: Workspace, entry: Entry): Entry {
  const plan = newName(main, entry);
  if (plan === undefined) return entry;
  const moved = (step: StepName): StepName => (step.plan === entry.plan ? { ...step, plan } : step);
  const commands = entry.commands.map(
    ({ name, options, steps, subject }): GivenCommand => ({
      name,
      options: sameName(String(options.plan ?? entry.plan), entry.plan) ? { ...options, plan } : options,
      steps: steps.map(([word, step]) => [word, moved(step)]),
      subject: subject && moved(subject),
    }),
  );
  return { ...entry, commands };
}
