import { forbidden, notFound } from "./refusal.ts";
import type { Account, Caller, Repo, Role } from "./types.ts";

const ranks: Role[] = ["none", "read", "triage", "write", "maintain", "admin"];

export const atLeast = (role: Role, needed: Role): boolean => ranks.indexOf(role) >= ranks.indexOf(needed);

/** The role given to someone. A fork is its owner's alone. */
export function grantedRole(repo: Repo, account: Account): Role {
  if (repo.owner === account) return "admin";
  return repo.roles.get(account) ?? (repo.parent ? "none" : account.role);
}

/** Anyone can read a public repository. */
export function effectiveRole(repo: Repo, account: Account): Role {
  const role = grantedRole(repo, account);
  return role === "none" && !repo.settings.private ? "read" : role;
}

function covers(caller: Caller, repo: Repo): boolean {
  if (caller.via === "actions") return caller.repo ? caller.repo === repo : !repo.parent;
  return caller.via === "installation" && repo.installation === caller.installation;
}

export function can(caller: Caller, repo: Repo, needed: Role): boolean {
  if (caller.via === "user") return atLeast(effectiveRole(repo, caller.account), needed);
  return covers(caller, repo) && !caller.readOnly && atLeast("write", needed);
}

export const canRead = (caller: Caller, repo: Repo): boolean =>
  !repo.settings.private || covers(caller, repo) || can(caller, repo, "read");

/** Lets a write through, or refuses it. A post's author needs no role to change it. */
export function authorize(caller: Caller, repo: Repo, needed: Role, author?: Account): void {
  if (!canRead(caller, repo)) throw notFound();
  if (repo.settings.archived) throw forbidden("Repository was archived so is read-only.");
  if (can(caller, repo, author === caller.account ? "read" : needed)) return;
  throw forbidden(
    caller.via === "user"
      ? `${caller.account.login} does not have the correct permissions: ${needed} access is needed.`
      : "Resource not accessible by integration",
  );
}

export function association(repo: Repo, account: Account): string {
  if (repo.owner === account) return "OWNER";
  return grantedRole(repo, account) === "none" ? "NONE" : "COLLABORATOR";
}
