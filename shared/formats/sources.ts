import { posix } from "node:path";
import { refuseConflicts } from "../plan/conflicts.ts";
import type { Files } from "../plan/files.ts";
import type { PlanFile } from "../plan/plan-file.ts";
import { unreadable } from "../plan/problem.ts";
import { parseProjectFile } from "../plan/project-file.ts";
import type { Source } from "../plan/settings.ts";
import { isJsonFormat, readJson } from "./read-json.ts";
import { FORMATS, type Format, type Input, KNOWN_FORMATS, notAPlan, type Reading } from "./reading.ts";
import { type SourceFile, sourceFile } from "./source-file.ts";
import { unsupported } from "./unsupported.ts";

export type Wanted = Omit<Source, "line">;

const NAMED_FOR_FOLDER = /(^|\/)(tasks|task_list|(tracks|archive)\/[^/]+\/plan)\.md$/i;

/** It comes from the path alone, so that a plan keeps its name, and its issues, while its file is broken. */
export function sourceName({ path, name, tag }: Wanted): string {
  if (name) return name;
  const { dir, name: stem } = posix.parse(path);
  const tool = /(?:^|\/)\.(taskmaster|beads)\/(?:tasks\/tasks\.json|issues\.jsonl)$/.exec(path)?.[1];
  const folder = NAMED_FOR_FOLDER.test(path) ? posix.basename(dir) : "";
  const words = `${tool ?? (folder || stem.replace(/\.plan$/, ""))}${tag && tag !== "master" ? `-${tag}` : ""}`;
  const slug = words.replace(/[^\p{L}\p{M}\p{N}_.]+/gu, "-").replace(/^[^\p{L}\p{N}]+|-$/gu, "");
  return [...slug].slice(0, 80).join("") || "plan";
}

/** Reads a plan in any known format. Throws `UnreadableFile`. */
export async function readSource(files: Files, wanted: Wanted, text: string): Promise<SourceFile> {
  const isMarkdown = syntaxOf({ path: wanted.path, text, format: namedFormat(wanted) }) === "markdown";
  const read = isMarkdown ? (await import("./markdown/read.ts")).readMarkdown : readJson;
  return readSourceWith(read, files, wanted, text);
}

/** For callers that cannot wait for a reader to load. */
export function readSourceWith(
  read: (input: Input) => Reading,
  files: Files,
  wanted: Wanted,
  text: string,
): SourceFile {
  const { path, tag } = wanted;
  const name = sourceName(wanted);
  const input: Input = { path, text, tag, files, format: namedFormat(wanted) };
  refuseConflicts(path, text);
  try {
    const file = syntaxOf(input) === "yaml" ? ownFile(name, input) : sourceFile(name, input, read);
    if (tag === undefined || file.format === "taskmaster") return file;
  } catch (thrown) {
    if (!(thrown instanceof RangeError)) throw thrown;
    throw unreadable(path, 1, "The file is nested too deeply to be read.", "Flatten its values.");
  }
  throw unreadable(path, 1, "Only Taskmaster's files have tags.", "Leave the tag out.");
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

function syntaxOf({
  path,
  text,
  format,
}: Pick<Input, "path" | "text" | "format">): "json" | "yaml" | "markdown" {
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
  if (!/\bsteps["']?\s*:/i.test(input.text)) throw unsupported(input) ?? notAPlan(input);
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
