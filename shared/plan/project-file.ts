import { posix } from "node:path";
import type { Edit } from "./edit.ts";
import type { Files } from "./files.ts";
import { type PlanFile, readOrReport, Uneditable } from "./plan-file.ts";
import { UnreadableFile } from "./problem.ts";
import { type ReadPlan, readPlan } from "./read.ts";
import { type Document, parseDocument } from "./yaml/document.ts";
import { type Patch, patchHolds, patchText } from "./yaml/patch.ts";

export const PLANS_FOLDER = ".claude/projects";
export const ARCHIVE_FOLDER = `${PLANS_FOLDER}/archive`;

export const isPlanFileName = (name: string): boolean => /^[^.].*\.ya?ml$/i.test(name);

export const planName = (path: string): string => posix.parse(path).name;

export const planPaths = (files: Files, folder: string): string[] =>
  files
    .list(folder)
    .filter(isPlanFileName)
    .sort()
    .map((name) => `${folder}/${name}`);

export const loadProjectFile = (files: Files, path: string): PlanFile =>
  readOrReport({ name: planName(path), path, format: "project" }, () =>
    parseProjectFile(path, files.read(path) ?? ""),
  );

/** A server is asked about one plan again and again, and most commits leave it as it was. */
let latest: PlanFile | undefined;

/** Reads a plan in our own YAML format. Throws `UnreadableFile`. */
export const parseProjectFile = (path: string, text: string): PlanFile =>
  latest?.path === path && latest.text === text ? latest : projectFile(path, parseDocument(path, text));

function projectFile(path: string, document: Document): PlanFile {
  const name = planName(path);
  const reading = readPlan(name, path, document);
  const file: PlanFile = {
    name,
    path,
    text: document.text,
    format: "project",
    plan: reading.plan,
    problems: reading.problems,
    lineOf: (step, field) => document.place(["steps", reading.indexes.get(step) ?? 0, field]).line,
    edit(edits) {
      if (edits.length === 0) return file;
      const count = independentEdits(edits);
      const patches = toPatches(edits.slice(0, count), reading);
      return projectFile(path, patched(path, document, patches)).edit(edits.slice(count));
    },
  };
  latest = file;
  return file;
}

/** How many of the first edits can share one pass over the text: field changes to distinct steps, then one more. */
function independentEdits(edits: Edit[]): number {
  const steps = new Set<string>();
  for (const edit of edits) {
    if (edit.kind === "session") return steps.size + 1;
    if (edit.kind !== "set" || steps.has(edit.step)) break;
    steps.add(edit.step);
  }
  return Math.max(1, steps.size);
}

function toPatches(edits: Edit[], { plan, indexes }: ReadPlan): Patch[] {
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
function patched(path: string, document: Document, patches: Patch[]): Document {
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
