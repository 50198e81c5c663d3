import type { Files } from "../plan/files.ts";
import { UnreadableFile } from "../plan/problem.ts";
import { ARCHIVE_FOLDER, loadProjectFile, PLANS_FOLDER, planName, planPaths } from "../plan/project-file.ts";
import { DEFAULT_SETTINGS, readSettings, type Settings } from "../plan/settings.ts";
import { assemble, type Workspace } from "../plan/workspace.ts";

/** Throws `UnreadableFile` if the settings are invalid. An invalid plan does not stop the others. */
export async function openWorkspace(
  files: Files,
  settings: Settings = locatePlans(files),
): Promise<Workspace> {
  const planFiles = planPaths(files, PLANS_FOLDER).map((path) => loadProjectFile(files, path));
  const sources =
    settings.sources.length > 0
      ? await (await import("./listed-sources.ts")).loadSources(files, settings.sources)
      : undefined;
  const archive = new Map(
    planPaths(files, ARCHIVE_FOLDER).map((path) => [
      planName(path),
      { path, load: () => loadProjectFile(files, path) },
    ]),
  );
  if (!sources) return assemble({ files, settings, planFiles, archive });
  // A tool may use the name of an archived plan again.
  for (const { name } of sources.planFiles) sources.archive.delete(name);
  return assemble({
    files,
    settings,
    planFiles: [...planFiles, ...sources.planFiles],
    archive: new Map([...sources.archive, ...archive]),
    remarks: sources.remarks,
  });
}

/** The plans before a change. Settings that were invalid then must not fail the change that mends them. */
export async function openBase(files: Files): Promise<Workspace> {
  try {
    return await openWorkspace(files);
  } catch (thrown) {
    if (!(thrown instanceof UnreadableFile)) throw thrown;
    return openWorkspace(files, DEFAULT_SETTINGS);
  }
}

/** A plans folder behind a broken link is as bad as invalid settings: nobody can tell which plans there are. */
function locatePlans(files: Files): Settings {
  const settings = readSettings(files);
  if (settings.sources.length === 0) files.realPath(PLANS_FOLDER);
  return settings;
}
