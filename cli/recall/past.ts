import { statSync } from "node:fs";
import { join } from "node:path";
import type { Report } from "../../shared/commands/command.ts";
import type { Draft } from "../../shared/commands/draft.ts";
import { UnreadableFile } from "../../shared/plan/problem.ts";
import { ARCHIVE_FOLDER, planName, planPaths } from "../../shared/plan/project-file.ts";
import { type Memory, memoryOf, type Past } from "../../shared/recall/memory.ts";
import { pastStepsReader } from "../../shared/recall/past-steps.ts";
import { diskFiles } from "../work-tree.ts";
import { readHistory } from "./history.ts";
import { readKept, remember } from "./kept.ts";

/** Claude Code and Codex each tell the commands that they run which session it is. */
export function readPast(root: string, env: NodeJS.ProcessEnv, session: string | undefined): Past {
  const own = session || env.CLAUDE_CODE_SESSION_ID || env.CLAUDE_SESSION_ID || env.CODEX_THREAD_ID;
  const kept = readKept(root).filter((memory) => !own || memory.session !== own);
  return { memories: [...kept, ...readHistory(root), ...readArchive(root)], nowMs: Date.now() };
}

/** Plans that git ignores have no history, so the archive is read too. */
function readArchive(root: string): Memory[] {
  const [files, stepsIn] = [diskFiles(root), pastStepsReader()];
  return planPaths(files, ARCHIVE_FOLDER).flatMap((path) => {
    try {
      const { mtimeMs } = statSync(join(root, path));
      return stepsIn(path, files.read(path) ?? "").flatMap((step) =>
        memoryOf(planName(path), step, path, mtimeMs),
      );
    } catch (thrown) {
      if (thrown instanceof UnreadableFile) return [];
      throw thrown;
    }
  });
}

/** Gives a saved checkpoint its time, and keeps it although it may be replaced before any commit. */
export function rememberSave(root: string, { workspace }: Draft, report: Report): void {
  const { plan, step } = report.data() as { plan: string; step: { id: string } };
  const saved = workspace.plans.find(({ name }) => name === plan)?.byId.get(step.id);
  const [memory] = saved ? memoryOf(plan, saved, "a save in this work tree", Date.now()) : [];
  if (memory) remember(root, memory);
}
