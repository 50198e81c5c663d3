import type { Edit } from "./edit.ts";
import { checkSize } from "./files.ts";
import { Uneditable } from "./plan-file.ts";
import { UnreadableFile } from "./problem.ts";
import type { ReadPlan } from "./read.ts";
import { FIELDS, type FieldName } from "./step-fields.ts";
import { type Document, parseDocument } from "./yaml/document.ts";
import { type Patch, patchHolds, patchText } from "./yaml/patch.ts";
import { refuseCrowded } from "./yaml/tree.ts";
import type { Fields } from "./yaml/value.ts";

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

export function toPatches(edits: Edit[], { plan, indexes }: ReadPlan, document: Document): Patch[] {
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
      case "set": {
        const index = indexOf(edit.step);
        const old = (document.value as { steps: Fields[] }).steps[index] as Fields;
        return { kind: "set", path: ["steps", index], fields: keepingUnknownKeys(edit.fields, old) };
      }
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
      case "context":
        return { kind: "set", path: [], fields: { context: edit.context } };
      case "lock":
        return { kind: "set", path: [], fields: { locked: true } };
    }
  };
  return edits.map(toPatch);
}

function keepingUnknownKeys(fields: Partial<Record<FieldName, unknown>>, old: Fields): object {
  const kept = { ...fields };
  for (const { name, type } of FIELDS)
    if (name in fields && type.keepUnknown) kept[name] = type.keepUnknown(fields[name], old[name]);
  return kept;
}

/** Parses the result before anyone saves it: an anchor, say, would carry an edit into other steps. */
export function patched(path: string, document: Document, patches: Patch[]): Document {
  const text = patchText(document, patches);
  refuseOutgrown(path, text);
  try {
    const after = parseDocument(path, text, document);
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

/** A plan that is past a limit cannot be read, and so no command could shrink it again. */
function refuseOutgrown(path: string, text: string): void {
  try {
    checkSize(path, Buffer.byteLength(text));
    refuseCrowded(text);
  } catch {
    throw new Uneditable(
      `This edit would take ${path} past the limit on a plan's size, so nothing was written. ` +
        "Remove old sessions, or split it into several plans.",
    );
  }
}
