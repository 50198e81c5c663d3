import { posix, relative, sep } from "node:path";
import { warning } from "../shared/plan/problem.ts";
import { PLANS_FOLDER, planPaths } from "../shared/plan/project-file.ts";
import { SETTINGS_PATH } from "../shared/plan/settings.ts";
import type { Workspace } from "../shared/plan/workspace.ts";

/** Warns of plans that lie between `cwd` and the root, as in one package of a monorepo, and are not listed. */
export function withStrayPlans(workspace: Workspace, root: string, cwd = root): Workspace {
  const { files, planFiles, problems, remarks = [] } = workspace;
  const parts = relative(root, cwd).split(sep).filter(Boolean);
  const strays = (parts[0] === ".." ? [] : parts)
    .flatMap((_, index) => planPaths(files, posix.join(...parts.slice(0, index + 1), PLANS_FOLDER)))
    .filter((path) => !planFiles.some((file) => file.path === path))
    .map((path) =>
      warning(
        { file: path, line: 1 },
        `This plan is not read, because only the ${PLANS_FOLDER}/ at the repository's root is.`,
        `Move it there, or list it under "sources" in ${SETTINGS_PATH}.`,
      ),
    );
  return { ...workspace, problems: [...strays, ...problems], remarks: [...strays, ...remarks] };
}
