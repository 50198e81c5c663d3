import { gates } from "../plan/model.ts";
import { fullId, isClosed, type PlanView, type State, type StepView } from "../plan/state.ts";
import { MARKS, shorten } from "./text.ts";

// Mermaid refuses more than 500 edges or 50,000 characters, and is unreadable well before that.
const MAX_NODES = 80;
const MAX_EDGES = 400;

const COLOURS: Record<State, [fill: string, stroke: string]> = {
  done: ["#dafbe1", "#1a7f37"],
  in_progress: ["#ddf4ff", "#0969da"],
  ready: ["#ffffff", "#57606a"],
  blocked: ["#ffebe9", "#cf222e"],
  held: ["#fff8c5", "#9a6700"],
  deferred: ["#eaeef2", "#8c959f"],
  canceled: ["#eaeef2", "#8c959f"],
};

export interface Graph {
  source: string;
  /** Whether every step and dependency is drawn. */
  whole: boolean;
}

/** A long plan is drawn from its first unfinished step on, unless `all` is set. */
export function renderGraph(plan: PlanView, warned: (step: StepView) => boolean, all = false): Graph {
  const [maxNodes, maxEdges] = all
    ? [Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY]
    : [MAX_NODES, MAX_EDGES];
  const steps = (
    plan.steps.length > maxNodes ? plan.steps.filter((step) => !isClosed(step)) : plan.steps
  ).slice(0, maxNodes);
  const nodes = new Map(steps.map((step) => [step, `s${step.position}`]));
  for (const { step } of steps.flatMap(({ links }) => links)) {
    if (step && step.plan !== plan && !nodes.has(step) && nodes.size < maxNodes * 1.5)
      nodes.set(step, `x${nodes.size}`);
  }
  const edge = (from: StepView | undefined, arrow: string, to: StepView): string[] =>
    from && nodes.has(from) ? [`${nodes.get(from)} ${arrow} ${nodes.get(to)}`] : [];
  const edges = steps.flatMap((step) => [
    ...step.links.flatMap((link) => edge(link.step, gates(link) ? "-->" : "-.->", step)),
    ...step.children.flatMap((child) => edge(child, "--o", step)),
  ]);
  const node = (step: StepView, id: string): string => {
    const name = step.plan === plan ? `${step.number} · ${step.name}` : fullId(step);
    return `${id}["${MARKS[step.state]}${warned(step) ? "⚠️" : ""} ${escapeLabel(shorten(name, 48))}"]:::${step.state}`;
  };
  const styles = [...new Set([...nodes.keys()].map(({ state }) => state))].map(
    (state) => `classDef ${state} fill:${COLOURS[state][0]},stroke:${COLOURS[state][1]},color:#1f2328`,
  );
  const rows = [...[...nodes].map(([step, id]) => node(step, id)), ...edges.slice(0, maxEdges), ...styles];
  return {
    source: ["flowchart TD", ...rows.map((row) => `  ${row}`)].join("\n"),
    whole: steps.length === plan.steps.length && edges.length <= maxEdges,
  };
}

/** Mermaid reads Markdown, HTML and its own directives inside a label, so symbols go in as entities. */
const escapeLabel = (text: string): string =>
  text.replace(/["#$%&*:;<>@[\\\]_`{|}~\p{Cc}]/gu, (symbol) => `#${symbol.codePointAt(0)};`);
