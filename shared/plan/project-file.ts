import { posix } from "node:path";
import type { Files } from "./files.ts";
import { independentEdits, patched, toPatches } from "./patches.ts";
import { type PlanFile, readOrReport } from "./plan-file.ts";
import { type ReadPlan, readPlan } from "./read.ts";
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

interface Version {
  file: PlanFile;
  document: Document;
  reading: ReadPlan;
}

/** The versions that were last used, latest first. A server is asked about the same plans again and again. */
let recent: Version[] = [];

// What is parsed takes some fifty times the memory of its text.
const [MAX_RECENT, MAX_RECENT_CHARACTERS] = [50, 1_000_000];

function used(version: Version): PlanFile {
  let room = MAX_RECENT_CHARACTERS - version.file.text.length;
  const fits = ({ file }: Version): boolean => {
    room -= file.text.length;
    return room >= 0;
  };
  recent = [version, ...recent.filter((other) => other !== version && fits(other))].slice(0, MAX_RECENT);
  return version.file;
}

/** Reads a plan in our own YAML format. Throws `UnreadableFile`. */
export function parseProjectFile(path: string, text: string): PlanFile {
  const versions = recent.filter(({ file }) => file.path === path);
  const [latest] = versions;
  return used(
    versions.find(({ file }) => file.text === text) ??
      readVersion(path, parseDocument(path, text, latest?.document), latest?.reading),
  );
}

function readVersion(path: string, document: Document, earlier: ReadPlan | undefined): Version {
  const name = planName(path);
  const reading = readPlan(name, path, document, earlier);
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
      return used(readVersion(path, patched(path, document, patches), reading)).edit(edits.slice(count));
    },
  };
  return { file, document, reading };
}
