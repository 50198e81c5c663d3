import { gates, type Status } from "../plan/model.ts";
import { conditionNote, pathOf } from "../plan/outputs.ts";
import type { PlanView, StepView } from "../plan/state.ts";
import type { Fields } from "./fields.ts";
import { stLines } from "./st/log.ts";
import { objections, stWord } from "./st/rules.ts";
import { storedPlan } from "./stepsync.ts";

export interface Export {
  text: string;
  /** What the reader of the text should know. */
  warnings: string[];
}

export const EXPORTERS = new Map<string, (plan: PlanView) => Export>([
  ["json", toJson],
  ["st", toSt],
  ["markdown", toMarkdown],
]);

function toJson(plan: PlanView): Export {
  return {
    text: `${JSON.stringify({ plan: plan.name, ...storedPlan({ ...plan, steps: plan.steps.map(({ stored }) => stored) }) }, null, 2)}\n`,
    warnings: [],
  };
}

/** All that neither st nor a checklist has a field for. */
function prose({ notes, outputs, hold, summary, checkpoint }: StepView): string {
  const labelled = {
    Outputs: outputs.map((output) => pathOf(output) + conditionNote(output)).join(", "),
    Held: hold,
    Summary: summary,
    Done: checkpoint?.done,
    Remaining: checkpoint?.remaining,
    Notes: checkpoint?.notes,
  };
  const parts = Object.entries(labelled).map(([label, text]) => text && `${label}: ${text}`);
  return [notes, ...parts].filter(Boolean).join("\n\n");
}

const ST_PRIORITIES: Record<string, string> = { critical: "high", high: "high", low: "low" };

function toSt(plan: PlanView): Export {
  const now = new Date().toISOString();
  const items = plan.steps.map((step): Fields => {
    const own = step.deps.filter(({ id }) => plan.byId.has(id));
    // In st a dependency of any type gates.
    const related = own.filter((dependency) => !gates(dependency)).map(({ id }) => id);
    return {
      id: step.id,
      step: step.name,
      status: stWord(step.status),
      priority: ST_PRIORITIES[step.priority] ?? "medium",
      in_plan: step.state === "ready" || step.state === "in_progress",
      deps: own.filter(gates),
      notes: prose(step),
      comments: step.comments.map(({ date, author, text }) => ({
        ts: date || now,
        author: author || "unknown",
        text,
      })),
      ...(related.length > 0 && { related_to: related }),
    };
  });
  const foreign = plan.steps.flatMap((step) => step.deps.filter(({ id }) => !plan.byId.has(id)));
  return {
    text: `${stLines({}, 1, items).join("\n")}\n`,
    warnings: [
      ...foreign.map(({ id }) => `The dependency on "${id}" is left out, because it is in another plan.`),
      ...objections(items, {}).map((objection) => `st will not load this as it is, because ${objection}.`),
    ],
  };
}

const BOX_MARKS: Partial<Record<Status, string>> = { done: "x", in_progress: "~" };

/** A box in a step's notes must not turn into a step. */
const withoutBoxes = (text: string): string =>
  text.replace(/^([\s>]*(?:[-*+]|\d+[.)])\s+)(?=\[.\])/gm, "$1\\");

function toMarkdown(plan: PlanView): Export {
  const blocks = [`# ${plan.title}\n`];
  if (plan.context) blocks.push(`\n${withoutBoxes(plan.context).replace(/^/gm, "> ")}\n`);
  plan.steps.forEach((step, index) => {
    const { status, name, phase, links } = step;
    if (phase !== (plan.steps[index - 1]?.phase ?? "")) blocks.push(`\n## ${phase || "Other steps"}\n\n`);
    else if (index === 0) blocks.push("\n");
    const remark = status === "deferred" || status === "canceled" ? ` (${status})` : "";
    blocks.push(`- [${BOX_MARKS[status] ?? " "}] ${name}${remark}\n`);
    const needs = links.filter(gates).map((link) => link.step?.name ?? link.id);
    const details = [needs.length > 0 && `After: ${needs.join("; ")}`, prose(step)]
      .filter(Boolean)
      .join("\n\n");
    if (details) blocks.push(`\n${withoutBoxes(details).replace(/^(?=.)/gm, "  ")}\n\n`);
  });
  const text = blocks.join("").replace(/\n{3,}/g, "\n\n");
  return { text: `${text.trimEnd()}\n`, warnings: [] };
}
