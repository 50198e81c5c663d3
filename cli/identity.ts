import { userInfo } from "node:os";
import type { Context } from "../shared/commands/draft.ts";
import { likelyLogins } from "../shared/plan/owners.ts";
import { git, records } from "./git.ts";

const NOREPLY = /^(?:\d+\+)?([^@]+)@users\.noreply\.github\.com$/i;

/** Who is at the terminal, from git's settings alone. Git is asked once, and only if a command needs to know. */
export function identity(root: string, env: NodeJS.ProcessEnv): Pick<Context, "actor" | "owner" | "aliases"> {
  const owner = env.STEPSYNC_OWNER;
  if (owner) return { actor: () => owner, owner };
  let names: string[] | undefined;
  const all = (): string[] => (names ??= namesIn(root));
  return { actor: () => all()[0] ?? "", aliases: all };
}

/** The name to record comes first. The login is guessed only if git does not know it. */
function namesIn(root: string): string[] {
  const rows = records(git(root, "config", "-z", "--get-regexp", "^(user\\.(name|email)|github\\.user)$"));
  const setting = (key: string): string =>
    rows.findLast((row) => row.startsWith(`${key}\n`))?.slice(key.length + 1) ?? "";
  const [name, email] = [setting("user.name"), setting("user.email")];
  const login = setting("github.user") || NOREPLY.exec(email)?.[1];
  const names = login
    ? [login, name, email]
    : [name || userInfo().username, email, email.replace(/@.*/, ""), ...likelyLogins(name)];
  return names.filter(Boolean);
}
