import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse as parseJson } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";

/** Where an agent notes the folders that its user has trusted. Until then it ignores part of a project's settings. */
export interface TrustStore {
  path(env: NodeJS.ProcessEnv, home: string): string;
  trusts(text: string, root: string, env: NodeJS.ProcessEnv): boolean;
}

/** A folder and those above it, nearest first. */
const upFrom = (folder: string): string[] => [
  folder,
  ...(dirname(folder) === folder ? [] : upFrom(dirname(folder))),
];

export const CLAUDE_TRUST: TrustStore = {
  path: (env, home) => join(env.CLAUDE_CONFIG_DIR ?? home, ".claude.json"),
  trusts: (text, root) =>
    parseJson(text)?.projects?.[root.replaceAll("\\", "/")]?.hasTrustDialogAccepted === true,
};

export const CODEX_TRUST: TrustStore = {
  path: (env, home) => join(env.CODEX_HOME ?? join(home, ".codex"), "config.toml"),
  trusts(text, root) {
    const { projects } = parseToml(text, { integersAsBigInt: true }) as {
      projects?: Record<string, { trust_level?: string }>;
    };
    return projects?.[root]?.trust_level === "trusted";
  },
};

export const GEMINI_TRUST: TrustStore = {
  path: (env, home) =>
    env.GEMINI_CLI_TRUSTED_FOLDERS_PATH ?? join(env.GEMINI_CLI_HOME ?? home, ".gemini/trustedFolders.json"),
  trusts(text, root, env) {
    const rules = Object.entries(parseJson(text) ?? {});
    const [nearest] = upFrom(root).flatMap((folder) =>
      rules.filter(([path, level]) => (level === "TRUST_PARENT" ? dirname(path) : path) === folder),
    );
    return (
      env.GEMINI_CLI_TRUST_WORKSPACE === "true" || (nearest !== undefined && nearest[1] !== "DO_NOT_TRUST")
    );
  },
};

/** `roots` are the work tree and its main checkout, by which the agents know a linked worktree. */
export function isTrusted(store: TrustStore, roots: string[], env: NodeJS.ProcessEnv): boolean {
  const path = store.path(env, env.HOME ?? env.USERPROFILE ?? "");
  try {
    const text = existsSync(path) ? readFileSync(path, "utf8").replace(/^\uFEFF/, "") : "";
    return roots.some((root) => store.trusts(text, root, env));
  } catch {
    // The agent cannot read it either.
    return false;
  }
}
