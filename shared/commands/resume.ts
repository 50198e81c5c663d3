import { nextStep } from "../plan/next.ts";
import { inState, type PlanView } from "../plan/state.ts";
import { bestMatch } from "../recall/match.ts";
import { candidatesOf, unsavedSteps } from "../recall/memory.ts";
import { DEFAULT_BUDGET, LEAST_BUDGET, renderBrief } from "../render/brief.ts";
import { NO_MATCH, renderRecalled } from "../render/recalled.ts";
import { callerNames } from "./caller.ts";
import { defineCommand } from "./command.ts";
import type { Draft } from "./draft.ts";
import { UsageError } from "./refusal.ts";
import { withWarnings } from "./warnings.ts";

/** The brief for whoever is asking: where several steps are in progress, theirs is the current one. */
function briefFor({ workspace, context }: Draft, plan: PlanView, budget = DEFAULT_BUDGET): string {
  const { prefix, here, owner, options } = context;
  const onIssue = here?.step && here.plan === plan.name ? plan.byId.get(here.step) : undefined;
  const own =
    inState(plan, "in_progress").length > 1 ? nextStep(plan, callerNames(context, plan))?.step : undefined;
  const step = onIssue ?? own;
  return renderBrief(workspace, plan, { prefix, budget, owner, options, ...(step && { step }) });
}

export const brief = defineCommand({
  name: "brief",
  summary: "Give what an agent needs to carry on with the plan",
  params: {
    budget: { kind: "option", value: "TOKENS", help: `The most tokens (default: ${DEFAULT_BUDGET})` },
  },
  run(args, draft) {
    const digits = (args.budget ?? String(DEFAULT_BUDGET)).normalize("NFKC").replace(/[,_](?=\d{3}\b)/g, "");
    if (!/^\d+$/.test(digits) || Number(digits) < LEAST_BUDGET)
      throw new UsageError(`--budget takes a whole number of tokens, from ${LEAST_BUDGET}.`);
    const plan = draft.plan();
    const block = briefFor(draft, plan, Number(digits));
    const report = { lines: () => [{ block }], data: () => ({ plan: plan.name, brief: block }) };
    return withWarnings(draft.workspace, [plan], report, false);
  },
});

export const recall = defineCommand({
  name: "recall",
  summary: "Find the checkpoint of earlier work that a request refers to",
  params: {
    text: { kind: "words", required: true, help: "The request, in the user's own words" },
    session: { kind: "option", value: "ID", help: "Your own session, to leave out" },
  },
  run({ text, session }, draft) {
    const { workspace, context, planOption } = draft;
    const { memories = [], nowMs = Date.parse(context.today) } = context.past?.(session) ?? {};
    const only =
      planOption === undefined || workspace.archive.has(planOption) ? planOption : draft.plan().name;
    const candidates = [...candidatesOf(workspace.plans, memories), ...unsavedSteps(workspace.plans)].filter(
      ({ step }) => !only || step?.plan === only,
    );
    const match = bestMatch(candidates, text);
    if (!match) return { lines: () => [[NO_MATCH]], data: () => ({ checkpoint: null, text: NO_MATCH }) };

    const block = renderRecalled(match, nowMs);
    const { step, source, trigger, savedAtMs } = match.found;
    const saved = savedAtMs === undefined ? null : new Date(savedAtMs).toISOString();
    const checkpoint = { plan: step?.plan ?? null, step: step?.id ?? null, source, trigger, saved };
    return { lines: () => [{ block }], data: () => ({ checkpoint, text: block }) };
  },
});
