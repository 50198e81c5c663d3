import { posix } from "node:path";
import { refuseConflicts } from "../plan/conflicts.ts";
import type { Files } from "../plan/files.ts";
import { leavesRepository, outputPath } from "../plan/outputs.ts";
import { type PlanFile, unreadableFile } from "../plan/plan-file.ts";
import { UnreadableFile, unreadable } from "../plan/problem.ts";
import { parseProjectFile } from "../plan/project-file.ts";
import { SETTINGS_PATH, type Source } from "../plan/settings.ts";
import { isJsonFormat, readJson } from "./read-json.ts";
import { FORMATS, type Format, type Input, KNOWN_FORMATS, notAPlan } from "./reading.ts";
import { type SourceFile, sourceFile } from "./source-file.ts";

export type Wanted = Omit<Source, "line">;

/** It comes from the path alone, so that a plan keeps its name, and its issues, while its file is broken. */
export function sourceName({ path, name, tag }: Wanted): string {
  if (name) return name;
  const { dir, name: stem, base } = posix.parse(path);
  const tool = /(?:^|\/)\.(taskmaster|beads)\/(?:tasks\/tasks\.json|issues\.jsonl)$/.exec(path)?.[1];
  const folder = /^(tasks|task_list)\.md$/i.test(base) ? posix.basename(dir) : "";
  const words = `${tool ?? (folder || stem)}${tag && tag !== "master" ? `-${tag}` : ""}`;
  const slug = words.replace(/[^\p{L}\p{M}\p{N}_.]+/gu, "-").replace(/^[^\p{L}\p{N}]+|-$/gu, "");
  return [...slug].slice(0, 80).join("") || "plan";
}

/** Reads a plan in any known format. Throws `UnreadableFile`. */
export async function readSource(files: Files, wanted: Wanted, text: string): Promise<SourceFile> {
  const { path, tag } = wanted;
  const name = sourceName(wanted);
  const input: Input = { path, text, tag, files, format: namedFormat(wanted) };
  refuseConflicts(path, text);
  const syntax = syntaxOf(input);
  const read = syntax === "markdown" ? (await import("./markdown/read.ts")).readMarkdown : readJson;
  try {
    const file = syntax === "yaml" ? ownFile(name, input) : sourceFile(name, input, read);
    if (tag === undefined || file.format === "taskmaster") return file;
  } catch (thrown) {
    if (!(thrown instanceof RangeError)) throw thrown;
    throw unreadable(path, 1, "The file is nested too deeply to be read.", "Flatten its values.");
  }
  throw unreadable(path, 1, "Only Taskmaster's files have tags.", "Leave the tag out.");
}

/** A source that the settings list. If it cannot be read it is an invalid plan, never an absent one. */
export async function loadSource(files: Files, source: Source): Promise<PlanFile> {
  const path = outputPath(source.path);
  const wanted = { ...source, path, name: sourceName({ ...source, path }) };
  try {
    const listed = `${SETTINGS_PATH}:${source.line} lists this file as a source, but`;
    if (leavesRepository(source.path))
      throw unreadable(path, 1, `${listed} it is outside the repository.`, "Write its path from the root.");
    const text = files.read(path);
    if (text === undefined)
      throw unreadable(path, 1, `${listed} it is missing.`, 'Restore it, or take it out of "sources".');
    return await readSource(files, wanted, text);
  } catch (thrown) {
    if (!(thrown instanceof UnreadableFile)) throw thrown;
    return unreadableFile({ name: wanted.name, path, format: source.format ?? "unknown" }, thrown);
  }
}

function namedFormat({ path, format }: Wanted): Format | undefined {
  if (format === undefined) return undefined;
  const fold = (word: string): string => word.toLowerCase().replace(/[\s_-]/g, "");
  const meant = ALIASES.get(fold(format)) ?? FORMATS.find((known) => fold(known) === fold(format));
  if (!meant) throw unreadable(path, 1, `"${format}" is not a format.`, KNOWN_FORMATS);
  return meant;
}

const ALIASES = new Map<string, Format>([
  ["markdown", "checklist"],
  ["json", "stepsync"],
  ["project", "stepsync"],
]);

function syntaxOf({ path, text, format }: Input): "json" | "yaml" | "markdown" {
  if (format && !isJsonFormat(format)) return "markdown";
  if (/\.ya?ml$/i.test(path) && (format ?? "stepsync") === "stepsync") return "yaml";
  if (/^\s*(\{|\[\s*[{\]])/.test(text))
    return !format && /\.(md|markdown)$/i.test(path) ? "markdown" : "json";
  if (format) return format === "stepsync" ? "yaml" : "json";
  if (/\.(json|jsonl|ndjson)$/i.test(path)) return "json";
  return /^steps:/m.test(text) && !/\.(md|markdown)$/i.test(path) ? "yaml" : "markdown";
}

/** Our own YAML, kept somewhere other than the plans' folder. It takes every edit. */
function ownFile(name: string, input: Input): SourceFile {
  if (!/\bsteps["']?\s*:/i.test(input.text)) throw notAPlan(input);
  const renamed = (file: PlanFile): SourceFile => ({
    ...file,
    name,
    format: "stepsync",
    plan: { ...(file.plan as SourceFile["plan"]), name },
    ownName: "",
    asYaml: file.text,
    dropped: [],
    leftOut: () => [],
    edit: (edits) => renamed(file.edit(edits)),
  });
  return renamed(parseProjectFile(input.path, input.text));
}
