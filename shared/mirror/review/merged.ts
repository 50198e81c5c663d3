import { diff3Merge } from "node-diff3";
import { Draft } from "../../commands/draft.ts";
import { findAgain, nameOfStep, type StepName } from "../../commands/given.ts";
import { complete } from "../../commands/progress.ts";
import { Refusal } from "../../commands/refusal.ts";
import { runCommand } from "../../commands/run.ts";
import { openBase } from "../../formats/open-workspace.ts";
import { settle } from "../../github/commit-files.ts";
import type { Entry } from "../../pending/entry.ts";
import { replay } from "../../pending/replay.ts";
import type { Files } from "../../plan/files.ts";
import { type LineMerge, mergePlans, type Versions } from "../../plan/merge.ts";
import { error, type Problem } from "../../plan/problem.ts";
import { dependenciesFirst, fullId, isClosed, type StepView } from "../../plan/state.ts";
import { placeOf } from "../../plan/validate.ts";
import type { Workspace } from "../../plan/workspace.ts";

// What merging a pull request will give. `ours` is the default branch, and `theirs` the pull request's head.

/** The plans and files after the merge, with the pending progress replayed on them. */
export async function openMerged(versions: Versions<Workspace>, pending: Entry[]): Promise<Workspace> {
  const { base, ours, theirs } = versions;
  const files = mergedFiles({ base: base.files, ours: ours.files, theirs: theirs.files });
  const merged = base === ours ? theirs : await settle(() => openBase(files));
  return settle(() => replay(merged, pending).accepted);
}

/** The steps that the merge will ask to complete. One that it removes, finishes or cancels is not among them. */
export const stepsToComplete = (merged: Workspace, closing: StepName[]): StepView[] =>
  [...new Set(closing.flatMap((name) => findAgain(merged, name) ?? []))].filter((step) => !isClosed(step));

export interface Completions {
  /** The steps that can be completed, as they will be then. */
  done: StepView[];
  refusals: Problem[];
}

/** Completes the steps as closing their issues will. Each refusal is an error at the step's line in `head`. */
export function tryCompletions(
  merged: Workspace,
  steps: StepView[],
  head: Workspace,
  today: string,
): Promise<Completions> {
  return settle(() => {
    let workspace = merged;
    const refusals = dependenciesFirst(steps).flatMap((step) => {
      const name = nameOfStep(step);
      const here = { plan: name.plan, step: step.id };
      const draft = new Draft(workspace, { prefix: "/project", actor: () => "", today, here });
      try {
        runCommand(draft, { command: complete, words: [], options: {} });
        workspace = draft.workspace;
        return [];
      } catch (thrown) {
        if (!(thrown instanceof Refusal)) throw thrown;
        return error(
          placeOf(findAgain(head, name) ?? step, "id"),
          `Merging closes the issue of "${fullId(step)}", which would be reopened. ${thrown.message.replaceAll("\n", " ")}`,
          "Then re-run this check. Or let the pull request not close that issue.",
        );
      }
    });
    const after = steps.flatMap((step) => findAgain(workspace, nameOfStep(step)) ?? []);
    return { done: after.filter(({ status }) => status === "done"), refusals };
  });
}

/** Only what is asked about is merged, so the cost does not grow with either side's changes. */
function mergedFiles({ base, ours, theirs }: Versions<Files>): Files {
  /** Where the sides differ, the one that changed it has its way. */
  function pick<T>(ask: (files: Files) => T): T {
    const [mine, yours] = [ask(ours), ask(theirs)];
    return mine === yours || yours === ask(base) ? mine : yours;
  }
  const idIn = (files: Files, path: string): string | undefined => files.ids([path])[0];
  const kept = (path: string): boolean => pick((files) => files.kind(path)) === "file";

  const merged: Files = {
    read(path) {
      const [then, mine, yours] = [base, ours, theirs].map((files) => files.read(path));
      if (mine === undefined || yours === undefined) return then === undefined ? (mine ?? yours) : undefined;
      if (yours === then || yours === mine) return mine;
      return mine === then ? yours : mergeTexts({ base: then ?? "", ours: mine, theirs: yours });
    },
    list(folder) {
      const [then, mine, yours] = [base, ours, theirs].map((files) => new Set(files.list(folder)));
      const names = new Set([...(mine ?? []), ...(yours ?? [])]);
      return [...names].filter((name) => !then?.has(name) || (mine?.has(name) && yours?.has(name)));
    },
    kind(path) {
      const kind = pick((files) => files.kind(path));
      if (kind || ![ours, theirs].some((files) => files.kind(path) === "folder")) return kind;
      // One side removed the folder, but the other may have put something new in it.
      return merged.walk(path)[Symbol.iterator]().next().done ? undefined : "folder";
    },
    *walk(folder, matches) {
      for (const path of theirs.walk(folder, matches)) if (kept(path)) yield path;
      for (const path of ours.walk(folder, matches)) if (!theirs.kind(path) && kept(path)) yield path;
    },
    peek: (path) => (idIn(theirs, path) === merged.ids([path])[0] ? theirs : ours).peek(path),
    ids: (paths) => paths.map((path) => pick((files) => idIn(files, path))),
    expect(paths) {
      for (const files of [base, ours, theirs]) files.expect?.(paths);
    },
    // The merge will follow the default branch's head.
    history: ours.history,
    whyAbsent: (path, matches) => pick((files) => files.whyAbsent(path, matches)),
    realPath: (path) => pick((files) => files.realPath(path)),
  };
  return merged;
}

/** A conflict must be settled by a push, which is judged afresh. Until then the pull request's text stands. */
function mergeTexts(texts: Versions<string>): string {
  const byStep = mergePlans(texts, mergeLines);
  const { text, clean } = byStep.clean ? byStep : mergeLines(texts);
  return clean ? text : texts.theirs;
}

const mergeLines: LineMerge = ({ base, ours, theirs }) => {
  const rows = (text: string): string[] => text.split(/(?<=\n)/);
  const regions = diff3Merge(rows(ours), rows(base), rows(theirs));
  return { text: regions.flatMap(({ ok }) => ok ?? []).join(""), clean: regions.every(({ ok }) => ok) };
};
