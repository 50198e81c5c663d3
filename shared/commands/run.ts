import { code, line } from "../render/text.ts";
import { type Args, type Invocation, mayWrite, type Params, type Report } from "./command.ts";
import { doneParentLines } from "./done-parents.ts";
import type { Draft } from "./draft.ts";
import { findStep } from "./find-step.ts";
import type { GivenCommand } from "./given.ts";
import { bindWords } from "./grammar.ts";
import { withOwnStep } from "./own-step.ts";
import { onePerStep } from "./several.ts";

/** Runs one command on a draft. Throws a `Refusal`, after which the draft must be thrown away. */
export function runCommand(draft: Draft, invocation: Invocation): Report {
  draft.planOption = planOptionOf(invocation);
  // Looking steps up leaves notes in the running command's record.
  draft.given.push({ name: "", options: {}, steps: [] });
  const each = onePerStep(draft, invocation);
  draft.given.pop();
  const reports = each.map((one) => runOnce(draft, one));
  const last = reports.at(-1) as Report;
  if (reports.length === 1) return last;
  return {
    lines: () => reports.flatMap((report) => report.lines()),
    data: () => ({ ...last.data(), each: reports.map((report) => report.data()) }),
  };
}

const planOptionOf = ({ options: { plan } }: Invocation): string | undefined =>
  typeof plan === "string" ? plan : undefined;

function runOnce(draft: Draft, invocation: Invocation): Report {
  const { command, below } = invocation;
  const more = below ? command.readBelow?.(below) : undefined;
  draft.planOption = planOptionOf(invocation);
  const given: GivenCommand = { name: command.name, options: {}, steps: [...(invocation.steps ?? [])] };
  draft.given.push(given);
  const { words, remark } = withOwnStep(draft, invocation, more);
  const bound = bindWords({ ...invocation, words }, draft.context.prefix, more);
  given.options = Object.fromEntries(Object.entries(bound).filter(([, value]) => value !== false));
  const args: Record<string, unknown> = { ...bound };
  for (const [name, { kind }] of Object.entries(command.params)) {
    if (kind === "step" && args[name] !== undefined) args[name] = findStep(draft, String(args[name]));
  }
  const before = draft.workspace;
  const report = command.run(args as Args<Params>, draft);
  finishRecord(draft, invocation, given);
  const changed = draft.workspace === before ? undefined : given.subject;
  const unused = line`${code(command.name)} takes no text, so the lines below it were not used.`;
  return {
    ...report,
    lines: () => [
      ...report.lines(),
      ...(changed ? doneParentLines(before, draft, changed) : []),
      ...(remark ? [[], remark] : []),
      ...(below && !more ? [[], unused] : []),
    ],
  };
}

/** Only what changes the plan is worth running again. */
function finishRecord(draft: Draft, invocation: Invocation, given: GivenCommand): void {
  const [{ repeatsAs }, { subject, options }] = [invocation.command, given];
  if (!mayWrite(invocation)) draft.given.pop();
  else if (repeatsAs && subject)
    Object.assign(given, {
      name: repeatsAs,
      options: { ...options, step: subject.id },
      steps: [[subject.id, subject]],
    });
}
