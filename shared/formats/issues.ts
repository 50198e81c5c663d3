import { adoptingSteps } from "../plan/issue-numbers.ts";
import { DEFAULT_DEPENDENCY_TYPE } from "../plan/model.ts";
import { idFromName } from "../plan/names.ts";
import { fullId, type PlanView } from "../plan/state.ts";
import type { Workspace } from "../plan/workspace.ts";
import type { Entry, Reading } from "./reading.ts";
import { type SourceFile, sourceFile } from "./source-file.ts";

/** `blockers` are spelt as in `deps`. */
interface ListedIssue {
  number: number;
  title: string;
  parent: number | undefined;
  blockers: string[];
}

/**
 * Steps that adopt these issues, to go into `plan` or else a new one. A blocker becomes a dependency on
 * its step if it has one, and otherwise on the issue. Bodies are left out, since anyone may have written them.
 */
export function stepsForIssues(
  { plans, files }: Workspace,
  plan: PlanView | undefined,
  issues: ListedIssue[],
): SourceFile {
  const ids = new Map([...adoptingSteps(plans)].map(([number, step]) => [`#${number}`, fullId(step)]));
  const taken = new Set(plan?.byId.keys());
  for (const { number, title } of issues) {
    const id = idFromName(title, taken);
    taken.add(id);
    ids.set(`#${number}`, id);
  }
  const numbers = new Set(issues.map(({ number }) => number));
  const entries = issues.map(
    ({ number, title, parent, blockers }): Entry => ({
      id: ids.get(`#${number}`) ?? "",
      name: title,
      status: "pending",
      issue: number,
      parent: (parent && numbers.has(parent) && ids.get(`#${parent}`)) || "",
      deps: blockers.map((blocker) => ({ id: ids.get(blocker) ?? blocker, type: DEFAULT_DEPENDENCY_TYPE })),
      line: number,
    }),
  );
  const reading: Reading = { format: "stepsync", entries, problems: [], leftOut: () => [], otherwise: "" };
  return sourceFile(
    "issues",
    { path: "", text: "", format: "stepsync", tag: undefined, files },
    () => reading,
  );
}
