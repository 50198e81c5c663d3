import { isOwnFormat } from "./plan-file.ts";
import type { PlanView } from "./view.ts";

const NUMBER = /^\d+(?:\.\d+)*[a-z]?$/;
/** What other tools put before a number: `T003`, `task-3`, `US-003`, `st-003`. */
const PREFIX = /^(?:T-?|task-|US-?|st-)0*(?=\d)/i;

const asNumber = (text: string): number | string => (/^[1-9]\d{0,14}$/.test(text) ? Number(text) : text);

/**
 * Where the file numbers its steps, those numbers name them, and positions do not. In a plan of our own
 * that takes numbered sub-steps, since a flat list with ids such as 10 and 20 also goes by position.
 */
export function numberSteps(plan: PlanView): void {
  const { steps, file } = plan;
  if (isOwnFormat(file) && !steps.some(({ id, parent }) => parent && NUMBER.test(id))) return;
  const numbers = steps.map(({ id }) =>
    plan.byId.has(id.replace(PREFIX, "")) ? id : id.replace(PREFIX, ""),
  );
  if (!numbers.some((number) => NUMBER.test(number))) return;
  plan.byNumber = new Map();
  for (const [index, step] of steps.entries()) {
    const number = numbers[index] ?? "";
    const isFree = NUMBER.test(number) && !plan.byNumber.has(number);
    step.number = isFree ? asNumber(number) : step.id;
    if (isFree) plan.byNumber.set(number, step);
  }
}
