import { type GivenCommand, nameOfStep } from "../commands/given.ts";
import type { Dependency, Step } from "../plan/model.ts";
import { pathOf } from "../plan/outputs.ts";
import { withoutBlanks } from "../plan/schema.ts";
import type { PlanView, StepView } from "../plan/state.ts";
import type { Workspace } from "../plan/workspace.ts";

// Version 0.1.0 left commits on the branch without saying which commands they were for.

type Options = GivenCommand["options"];

const listed = (deps: Dependency[]): string => deps.map(({ id, type }) => `${id}:${type}`).join("\n");

const command = (name: string, options: Options): GivenCommand => ({ name, options, steps: [] });

function onStep(name: string, step: StepView, options: Options = {}): GivenCommand {
  const subject = nameOfStep(step);
  return { name, options: { ...options, step: step.id }, steps: [[step.id, subject]], subject };
}

/** The commands that turn one version of the plans into the next. */
export function commandsBetween(before: Workspace, after: Workspace): GivenCommand[] {
  const planIn = ({ plans }: Workspace, name: string): PlanView | undefined =>
    plans.find((plan) => plan.name === name);
  const archived = before.plans.filter(({ name }) => !planIn(after, name) && after.archive.has(name));
  return [
    ...after.plans.flatMap((plan) => {
      const { name, context } = plan;
      const earlier = planIn(before, name);
      if (earlier) return planCommands(earlier, plan);
      if (before.archive.has(name)) return command("restore", { name });
      return [command("new", { name, context }), ...planCommands(undefined, plan)];
    }),
    ...archived.map(({ name, complete }) => command("archive", { name, force: !complete })),
  ];
}

function planCommands(before: PlanView | undefined, after: PlanView): GivenCommand[] {
  const removed = before?.steps.filter(({ id }) => !after.byId.has(id)) ?? [];
  const order = before?.steps.map(({ id }) => id).filter((id) => after.byId.has(id)) ?? [];
  const commands = removed.map((step) => onStep("remove", step, { force: step.dependents.length > 0 }));
  for (const step of after.steps.filter(({ id }) => !before?.byId.has(id))) {
    const { id, name, phase, verify } = step;
    commands.push(command("add", { plan: after.name, id, name, phase, verify: verify.join("\n") }));
    order.push(id);
  }
  for (const [index, step] of after.steps.entries()) {
    if (order[index] !== step.id) {
      order.splice(index, 0, ...order.splice(order.indexOf(step.id), 1));
      commands.push(onStep("move", step, { to: String(index + 1) }));
    }
  }
  const summary = after.sessions.at(-1)?.summary;
  // A completion goes before the start that it made possible.
  const steps = after.steps.toSorted((a, b) => Number(b.status === "done") - Number(a.status === "done"));
  return [
    ...commands,
    ...steps.flatMap((step) => [...stepCommands(before?.byId.get(step.id), step, summary)]),
  ];
}

function* stepCommands(
  then: StepView | undefined,
  now: StepView,
  session: string | undefined,
): Generator<GivenCommand> {
  const changed = (name: keyof Step): boolean =>
    then ? JSON.stringify(then[name]) !== JSON.stringify(now[name]) : String(now[name] ?? "") !== "";
  if (changed("deps")) yield onStep("set-deps", now, { deps: listed(now.deps) });
  if (changed("outputs")) yield onStep("set-outputs", now, { outputs: now.outputs.map(pathOf).join("\n") });
  if (changed("notes")) yield onStep("set-notes", now, { notes: now.notes });
  for (const { text, author } of now.comments.slice(then?.comments.length))
    yield onStep("add-comment", now, { text, author });

  const { status, owner, summary, hold, checkpoint } = now;
  const [was, waits] = [then?.status ?? "pending", now.waitsOn.length > 0];
  if (status === "done" && was !== "done") {
    yield onStep("complete", now, {
      summary,
      force: waits || changed("waived") || !!then?.hold || was === "canceled",
    });
  } else if (status === "in_progress" && (was !== status || changed("owner"))) {
    yield onStep("start", now, {
      owner,
      force: waits || !!then?.hold || (!!then?.owner && changed("owner")),
    });
  } else if (changed("hold")) yield hold ? onStep("hold", now, { reason: hold }) : onStep("release", now);
  // A stored "blocked" becomes "pending" as a side effect of completing what it waited on.
  else if (status !== was && !(was === "blocked" && status === "pending"))
    yield onStep("set-status", now, { status });
  if (checkpoint && changed("checkpoint"))
    yield onStep("save", now, { ...withoutBlanks({ ...checkpoint }), summary: session });
}
