import { posix } from "node:path";
import type { Files } from "./files.ts";
import { independentEdits, patched, toPatches } from "./patches.ts";
import { type PlanFile, readOrReport } from "./plan-file.ts";
import { readPlan } from "./read.ts";
import { type Document, parseDocument } from "./yaml/document.ts";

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
      const patches = toPatches(edits.slice(0, count), reading, document);
      return projectFile(path, patched(path, document, patches)).edit(edits.slice(count));
    },
  };
  latest = file;
  return file;
}
