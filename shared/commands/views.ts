import { nextStep } from "../plan/next.ts";
import { lostOutputs } from "../plan/outputs.ts";
import { formatProblem } from "../plan/problem.ts";
import { asLine } from "../plan/schema.ts";
import { inState, type PlanView, type State, type StepView } from "../plan/state.ts";
import { stepWord } from "../render/command-words.ts";
import { evidenceDetails } from "../render/evidence.ts";
import { renderGraph } from "../render/mermaid.ts";
import { checkpointLines, labelled, planHeading, stepData, stepRow } from "../render/steps.ts";
import { type Line, line, plainText, type Span, series, stateName } from "../render/text.ts";
import { callerNames, starterOf } from "./caller.ts";
import { type Command, defineCommand, type Report } from "./command.ts";
import type { Draft } from "./draft.ts";
import { FILTERS, filtered } from "./filters.ts";
import { overPlans } from "./over-plans.ts";
import { OWNER, startStep } from "./progress.ts";
import { Refusal } from "./refusal.ts";
import { stepReport } from "./step-report.ts";
import { warningsAbout, withWarnings } from "./warnings.ts";

function nextCommands(draft: Draft, plan: PlanView): Line {
  if (plan.complete && plan.file.format !== "project") return ["All steps are done."];
  if (plan.complete) return line`All steps are done. Put the plan away with ${draft.hint("archive", plan)}.`;
  if (plan.steps.length === 0) return line`Add a step with ${draft.hint("add NAME", plan)}.`;
  const step = nextStep(plan, draft.context.owner)?.step;
  if (!step) return ["Nothing is ready to start."];
  if (plan.file.takes === "nothing") return line`Next is ${step}.`;
  const ownVerbs = step.state === "in_progress" ? ["save", "complete"] : ["start"];
  const verbs = plan.file.takes === "statuses" ? ["complete"] : ownVerbs;
  return line`Next: ${series(verbs.map((verb) => draft.hint(`${verb} ${stepWord(step)}`, plan)))}`;
}

const indented = (spans: Span[]): Line[] => (spans.length > 0 ? [["     ", ...spans]] : []);

export const status = defineCommand({
  name: "status",
  summary: "Show progress, each step's state, and what to do next",
  params: FILTERS,
  run: (filters, draft) =>
    overPlans(
      draft,
      (plan) => [
        planHeading(plan),
        ...filtered(draft, plan, filters).flatMap((step): Line[] => [
          stepRow(draft.files, step),
          ...(step.state === "done"
            ? [...labelled("Summary", step.summary, "     "), ...indented(evidenceDetails(step))]
            : checkpointLines(step.checkpoint, "     ")),
        ]),
        nextCommands(draft, plan),
      ],
      (plan) => ({ steps: filtered(draft, plan, filters).map((step) => stepData(draft.files, step)) }),
    ),
});

const listing = (state: State, summary: string): Command =>
  defineCommand({
    name: state,
    summary,
    params: FILTERS,
    run(filters, draft) {
      const listed = (plan: PlanView): StepView[] =>
        filtered(draft, plan, filters).filter((step) => step.state === state);
      return overPlans(
        draft,
        (plan) => {
          const rows = listed(plan).map((step) => stepRow(draft.files, step));
          const none = `No ${inState(plan, state).length > 0 ? "such " : ""}step is ${stateName(state)}.`;
          return [planHeading(plan), ...(rows.length > 0 ? rows : [[none]])];
        },
        (plan) => ({ steps: listed(plan).map((step) => stepData(draft.files, step)) }),
      );
    },
  });

export const ready = listing("ready", "List the steps that can start now");
export const blocked = listing("blocked", "List the steps that wait, and on what");

export const next = defineCommand({
  name: "next",
  summary: "Name the step to work on, and why",
  writes: (options) => options.start === true,
  repeatsAs: "start",
  params: { start: { kind: "flag", help: "Claim it" }, owner: OWNER },
  run: ({ start, owner }, draft) =>
    withWarnings(draft.workspace, [draft.plan()], nextReport(draft, start, owner)),
});

function nextReport(draft: Draft, start: boolean, given: string | undefined): Report {
  const plan = draft.plan();
  const owner = given ?? (start ? callerNames(draft.context, plan) : draft.context.owner);
  const choice = nextStep(plan, owner, draft.context.mayChoose);
  if (!choice) {
    const lines = whyNone(draft, plan);
    if (start) throw new Refusal(...lines);
    return { lines: () => lines, data: () => ({ plan: plan.name, step: null, reason: plainText(lines) }) };
  }
  const { step, reason } = choice;
  if (!start) {
    return stepReport(
      draft,
      step,
      [
        line`Next is ${step}, because ${reason}.${step.owner && ` It belongs to ${step.owner}.`}`,
        ...checkpointLines(step.checkpoint),
      ],
      { reason },
    );
  }
  const started = startStep(draft, step, given ?? starterOf(draft, step), false);
  return {
    lines: () => [...started.lines(), [`It was next because ${reason}.`]],
    data: () => ({ ...started.data(), reason }),
  };
}

function whyNone(draft: Draft, plan: PlanView): Line[] {
  if (plan.complete) return [["All steps are done. 🎉"]];
  if (plan.total === 0) {
    const cause = plan.canceled > 0 ? "Every step is canceled." : "The plan has no steps yet.";
    return [plan.file.takes ? [cause] : line`${cause} Add one with ${draft.hint("add NAME", plan)}.`];
  }
  const others = inState(plan, "ready");
  if (!others[0]) return [["No step is ready: the rest are taken, blocked, held or deferred."]];
  const whose = others.map((step) => line`${step} belongs to ${step.owner}`);
  const takeOver = draft.offerForce("take one over", `start ${stepWord(others[0])}`, plan);
  return [line`The ready steps are others': ${series(whose, 10)}.`, ...takeOver];
}

export const graph = defineCommand({
  name: "graph",
  summary: "Draw the dependencies as a Mermaid graph",
  params: {},
  run(_, draft) {
    const plan = draft.plan();
    const inTerminal = draft.context.prefix === "stepsync";
    const { source, whole } = renderGraph(
      plan,
      (step) => lostOutputs(draft.files, step).length > 0,
      inTerminal,
    );
    // As comments, so that the text stays a graph.
    const comments = warningsAbout(draft.workspace, [plan])
      .slice(0, 20)
      .map((each) => `%% ${asLine(formatProblem(each))}`);
    const report: Report = {
      lines: () => [
        { block: [source, ...comments].join("\n"), language: "mermaid" },
        ...(whole ? [] : [["Only the first unfinished steps are drawn."]]),
      ],
      data: () => ({ plan: plan.name, mermaid: source }),
    };
    return withWarnings(draft.workspace, [plan], report, false);
  },
});
