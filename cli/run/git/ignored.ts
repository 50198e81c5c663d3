import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { WORKTREES_FOLDER } from "../../../shared/loop/schedule.ts";
import { foldersAbove } from "../../../shared/plan/files.ts";
import { outputMatcher, outputPath } from "../../../shared/plan/outputs.ts";
import type { Workspace } from "../../../shared/plan/workspace.ts";
import { records } from "../../git.ts";
import { inScratchFolder } from "../../scratch.ts";
import type { Journal } from "../journal.ts";
import type { Checkout } from "./checkout.ts";
import { entryAt, identityAt } from "./disk.ts";

// What git ignores is private. An agent can change the rules or move the files, so both are noted before it runs.

type IgnoredPaths = Pick<Journal, "ignored" | "ignoredIdentities">;
type IgnoreRules = Journal["ignoreRules"];

/** What git ignores now, but for `outputs`, and what is still there of all that it ignored `earlier`. */
export function ignoredPaths(
  home: Checkout,
  earlier: Journal | undefined,
  outputs: string[] = [],
): IgnoredPaths {
  const [isOutput, aboveOutputs] = [outputMatcher(outputs), new Set(outputs.flatMap(foldersAbove))];
  const now = home
    .status("-unormal", "--ignored=matching")
    .flatMap((row) => (row.startsWith("!!") ? row.slice(3) : []))
    .filter((path) => !isOutput(path) && !aboveOutputs.has(path) && !path.startsWith(WORKTREES_FOLDER));
  const unignored = earlier?.leftOut.flatMap(({ path, reason }) => (reason === "ignored" ? path : [])) ?? [];
  const before = [...(earlier?.ignored ?? []), ...unignored].filter((path) => entryAt(home.folder, path));
  const ignored = [...new Set([...now, ...before])];
  const identities = ignored.flatMap((path) => identityAt(home.folder, path) ?? []);
  return { ignored, ignoredIdentities: [...new Set([...identities, ...(earlier?.ignoredIdentities ?? [])])] };
}

/** The text of each `.gitignore`. The one at the root begins with the user's and the clone's own rules, which it outranks. */
export function ignoreRules(home: Checkout): IgnoreRules {
  const textOf = (path: string): string => {
    const file = resolve(home.folder, path);
    return statSync(file, { throwIfNoEntry: false })?.isFile()
      ? new TextDecoder().decode(readFileSync(file))
      : "";
  };
  // A `.gitignore` may ignore itself.
  const flags = ["-z", "--cached", "--others", "--exclude-standard", "--exclude=!.gitignore"];
  const nested = records(home.git("ls-files", ...flags, "--", "*/.gitignore"));
  const top = [
    home.ask("config", "--path", "core.excludesFile") ?? "",
    home.gitPath("info/exclude"),
    ".gitignore",
  ];
  return {
    ...Object.fromEntries(nested.map((path) => [path, textOf(path)])),
    ".gitignore": top.map(textOf).join("\n"),
  };
}

/** Those of `paths` that git would ignore under `rules`. */
export function ignoredBy(rules: IgnoreRules, home: Checkout, paths: string[]): string[] {
  if (paths.length === 0 || !Object.values(rules).some((text) => /^[^#\s]/m.test(text))) return [];
  return inScratchFolder((folder) => {
    for (const [path, text] of Object.entries(rules)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
    return home
      .at(folder)
      .with({ GIT_DIR: home.gitPath("."), GIT_WORK_TREE: folder })
      .ignoredOf(paths);
  });
}

/** All of the above, as it is between runs. An agent may un-ignore an output that the plan asks for. */
export function ignoredNow(home: Checkout, journal: Journal, { plans }: Workspace): Partial<Journal> {
  const rules = ignoreRules(home);
  const steps = plans.find(({ name }) => name === journal.plan)?.steps ?? [];
  const outputs = steps.flatMap((step) => step.outputs.map(outputPath));
  // With a slash it also meets the rules for folders.
  const spellings = [...new Set(outputs)].filter(Boolean).map((path) => `${path}/`);
  const ignoredOutputs = ignoredBy(rules, home, spellings).map(outputPath);
  return { ...ignoredPaths(home, journal, ignoredOutputs), ignoreRules: rules, ignoredOutputs };
}
