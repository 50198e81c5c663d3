import type { Edit } from "./edit.ts";
import { Uneditable } from "./plan-file.ts";
import { UnreadableFile } from "./problem.ts";
import type { ReadPlan } from "./read.ts";
import { type Document, parseDocument } from "./yaml/document.ts";
import { type Patch, patchHolds, patchText } from "./yaml/patch.ts";

/** How many of the first edits can share one pass over the text: field changes to distinct steps, then one more. */
export function independentEdits(edits: Edit[]): number {
  const steps = new Set<string>();
  for (const edit of edits) {
    if (edit.kind === "session") return steps.size + 1;
    if (edit.kind !== "set" || steps.has(edit.step)) break;
    steps.add(edit.step);
  }
  return Math.max(1, steps.size);
}

export function toPatches(edits: Edit[], { plan, indexes }: ReadPlan): Patch[] {
  const byId = new Map(plan.steps.map((step) => [step.id, indexes.get(step) ?? 0]));
  const indexOf = (id: string): number => {
    const index = byId.get(id);
    if (index === undefined) throw new Uneditable(`${plan.path} has no step "${id}".`);
    return index;
  };
  const slotAfter = (previous: { id: string } | undefined): number =>
    previous ? indexOf(previous.id) + 1 : 0;
  const last = Number.POSITIVE_INFINITY;

  const toPatch = (edit: Edit): Patch => {
    switch (edit.kind) {
      case "set":
        return { kind: "set", path: ["steps", indexOf(edit.step)], fields: edit.fields };
      case "comment":
        return {
          kind: "insert",
          path: ["steps", indexOf(edit.step)],
          key: "comments",
          index: last,
          value: edit.comment,
        };
      case "session":
        return { kind: "insert", path: [], key: "sessions", index: last, value: edit.session };
      case "insert":
        return {
          kind: "insert",
          path: [],
          key: "steps",
          index: slotAfter(plan.steps[edit.index - 1]),
          value: edit.fields,
        };
      case "remove":
        return { kind: "remove", path: [], key: "steps", index: indexOf(edit.step) };
      case "move": {
        const others = plan.steps.filter((step) => step.id !== edit.step);
        return {
          kind: "move",
          path: [],
          key: "steps",
          index: indexOf(edit.step),
          to: slotAfter(others[edit.index - 1]),
        };
      }
      case "lock":
        return { kind: "set", path: [], fields: { locked: true } };
    }
  };
  return edits.map(toPatch);
}

/** Parses the result before anyone saves it: an anchor, say, would carry an edit into other steps. */
export function patched(path: string, document: Document, patches: Patch[]): Document {
  try {
    const after = parseDocument(path, patchText(document, patches));
    if (patchHolds(document, patches, after)) return after;
  } catch (thrown) {
    if (!(thrown instanceof UnreadableFile)) throw thrown;
  }
  const { line } = document.place(patches[0]?.path ?? []);
  throw new Uneditable(
    `${path}:${line}: This edit would change other values too, so nothing was written. ` +
      "Write out any YAML anchors and aliases here, or make the edit by hand.",
  );
}
