import { posix } from "node:path";
import type { Files } from "../plan/files.ts";
import { globMatcher } from "../plan/glob.ts";
import { leavesRepository, outputFiles, outputPath } from "../plan/outputs.ts";
import { type PlanFile, readOrReport, unreadableFile } from "../plan/plan-file.ts";
import { type Problem, UnreadableFile, unreadable, warning } from "../plan/problem.ts";
import { SETTINGS_PATH, type Source } from "../plan/settings.ts";
import type { Workspace } from "../plan/workspace.ts";
import { archiveFor, pathWhenActive } from "./places.ts";
import { NotAPlan } from "./reading.ts";
import { readSource, readSourceWith, sourceName } from "./sources.ts";

type Loaded = Pick<Workspace, "planFiles" | "archive"> & { remarks: Problem[] };

/** One file that a source stands for. */
interface Match extends Source {
  name: string;
  /** Whether it lies among files that need not be plans, as a match of `docs/plans/*.md` does. */
  mayBeOther?: boolean;
}

const isPattern = (files: Files, path: string): boolean =>
  /[*?{]/.test(path) && !leavesRepository(path) && files.kind(outputPath(path)) === undefined;

/** The plans that the settings list. One that cannot be read is an invalid plan, never an absent one. */
export async function loadSources(files: Files, sources: Source[]): Promise<Loaded> {
  const loaded: Loaded = { planFiles: [], archive: new Map(), remarks: [] };
  // A file that is listed by itself, perhaps with a name, is not taken again by a pattern.
  const taken = new Set(sources.map(({ path }) => outputPath(path)));
  const matches: Match[] = [];
  for (const source of sources) {
    const path = outputPath(source.path);
    const matched = isPattern(files, source.path);
    const archived = matched || files.kind(path) === undefined ? archivedPaths(files, path) : [];
    for (const each of archived) await addArchived(loaded, files, { ...source, path: each }, matched);
    if (!matched) {
      if (archived.length === 0) matches.push({ ...source, name: sourceName({ ...source, path }) });
      continue;
    }
    const paths = [...outputFiles(files, path)].filter((each) => pathWhenActive(each) === each).sort();
    if (paths.length + archived.length === 0) {
      const place = { file: SETTINGS_PATH, line: source.line };
      loaded.remarks.push(warning(place, `No file matches ${source.path}.`, "Correct it, or take it out."));
    }
    for (const each of paths.filter((one) => !taken.has(one))) {
      taken.add(each);
      matches.push({
        ...source,
        path: each,
        name: matchName(source, each),
        mayBeOther: /\*[^/]*$/.test(path),
      });
    }
  }
  for (const match of withOwnNames(matches)) {
    const file = await loadSource(files, match, loaded.remarks);
    if (file) loaded.planFiles.push(file);
  }
  return loaded;
}

/** A pattern's `name` goes before the name of each of its files. */
const matchName = ({ name, tag }: Source, path: string): string =>
  (name ? `${name}-` : "") + sourceName({ path, tag });

/** Files of one name, such as `web/TODO.md` and `api/TODO.md`, go by their folders. */
function withOwnNames(matches: Match[]): Match[] {
  const uses = new Map<string, number>();
  for (const { name } of matches) uses.set(name, (uses.get(name) ?? 0) + 1);
  return matches.map((match) => {
    const { dir, name: stem } = posix.parse(outputPath(match.path));
    if (uses.get(match.name) === 1 || match.name !== stem || !dir) return match;
    return { ...match, name: sourceName({ path: `${dir}/tasks.md` }) };
  });
}

function archivedPaths(files: Files, pattern: string): string[] {
  const folder = archiveFor(pattern);
  if (!folder) return [];
  const fits = globMatcher(pattern);
  const wasListed = (path: string): boolean => pathWhenActive(path) !== path && fits(pathWhenActive(path));
  return [...outputFiles(files, `${folder}/**`)].filter(wasListed).sort();
}

/** It is read only if another plan depends on it. */
async function addArchived(
  { archive }: Loaded,
  files: Files,
  source: Source,
  matched: boolean,
): Promise<void> {
  const { readMarkdown } = await import("./markdown/read.ts");
  const { path } = source;
  const before = pathWhenActive(path);
  const name = matched ? matchName(source, before) : sourceName({ ...source, path: before });
  archive.set(name, {
    path,
    load: () =>
      readOrReport({ name, path, format: "unknown" }, () =>
        readSourceWith(readMarkdown, files, { ...source, name }, files.read(path) ?? ""),
      ),
  });
}

/** A file that need not be a plan, and is none, is left out and named in `remarks`. */
async function loadSource(files: Files, match: Match, remarks: Problem[]): Promise<PlanFile | undefined> {
  const path = outputPath(match.path);
  try {
    const listed = `${SETTINGS_PATH}:${match.line} lists this file as a source, but`;
    if (leavesRepository(match.path))
      throw unreadable(path, 1, `${listed} it is outside the repository.`, "Write its path from the root.");
    const text = files.read(path);
    if (text === undefined)
      throw unreadable(path, 1, `${listed} it is missing.`, 'Restore it, or take it out of "sources".');
    return await readSource(files, { ...match, path }, text).catch((thrown) => {
      // An empty file is more likely damaged, and then its issues must stay.
      if (!match.mayBeOther || !text.trim() || !(thrown instanceof NotAPlan)) throw thrown;
      const fix = "If it is a plan, number the headings of its tasks or give them boxes.";
      remarks.push(warning({ file: path, line: 1 }, "The file has no tasks, and is left out.", fix));
      return undefined;
    });
  } catch (thrown) {
    if (!(thrown instanceof UnreadableFile)) throw thrown;
    return unreadableFile({ name: match.name, path, format: match.format ?? "unknown" }, thrown);
  }
}
