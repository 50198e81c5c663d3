import { can } from "./access.ts";
import { Refusal } from "./refusal.ts";
import type { Caller, Protection, PullRequest, Repo, Rules } from "./types.ts";
import type { World } from "./world.ts";

const PASSING = ["success", "neutral", "skipped"];

/** As in GitHub's defaults, administrators pass classic protection, and nobody passes a rule set. */
export function protect(
  world: World,
  repo: Repo,
  branch: string,
  by: Protection["by"],
  rules: Partial<Rules>,
) {
  const defaults = { pullRequest: true, approvals: 0, checks: [], bypass: by === "classic" ? ["admin"] : [] };
  repo.protections.set(branch, { id: world.nextId(), by, ...defaults, ...rules });
}

/** A workflow's own token cannot be put on a bypass list. */
export const bypasses = (caller: Caller, repo: Repo, { bypass }: Protection): boolean =>
  caller.via === "installation"
    ? bypass.includes(caller.account.login)
    : bypass.includes("admin") && can(caller, repo, "admin");

/** The branch's protection, unless the caller passes it. */
export function protectionFor(caller: Caller, repo: Repo, branch: string): Protection | undefined {
  const protection = repo.protections.get(branch);
  return protection && !bypasses(caller, repo, protection) ? protection : undefined;
}

/** The required checks that have not passed on a commit. The newest run of each name counts. */
export function unmetChecks(repo: Repo, { checks }: Rules, oid: string): { name: string; failed: boolean }[] {
  return checks.flatMap((name) => {
    const conclusion = repo.checkRuns.findLast((run) => run.headSha === oid && run.name === name)?.conclusion;
    return PASSING.includes(conclusion ?? "") ? [] : { name, failed: Boolean(conclusion) };
  });
}

const checkViolations = (repo: Repo, rules: Rules, oid: string): string[] =>
  unmetChecks(repo, rules, oid).map(
    ({ name, failed }) => `Required status check "${name}" is ${failed ? "failing" : "expected"}.`,
  );

/** What the pull request still needs before it can be merged or queued. */
export function unmetRules({ repo, pull }: PullRequest): string[] {
  const rules = repo.protections.get(pull.base);
  if (!rules) return [];
  const review = `At least ${rules.approvals} approving review is required by reviewers with write access.`;
  return [
    ...(pull.approvedBy.length < rules.approvals ? [review] : []),
    ...checkViolations(repo, rules, pull.headOid),
  ];
}

export function refuseViolations(
  { by }: Protection,
  branch: string,
  violations: string[],
  status = 422,
): void {
  if (violations.length === 0) return;
  const text = violations.join("\n\n");
  throw by === "ruleset"
    ? new Refusal(status, "REPOSITORY_RULE_VIOLATION", `Repository rule violations found\n\n${text}\n\n`)
    : new Refusal(
        status,
        "BRANCH_PROTECTION_RULE_VIOLATION",
        `protected branch '${branch}' check failed:\n  ${text}`,
      );
}

/** Refuses a push, or with no `oid` a deletion, that the branch's rules forbid. */
export function checkPush(
  caller: Caller,
  repo: Repo,
  branch: string,
  oid: string | undefined,
  forced: boolean,
) {
  const rules = protectionFor(caller, repo, branch);
  if (!rules) return;
  refuseViolations(rules, branch, [
    ...(oid ? [] : ["Cannot delete this branch"]),
    ...(forced ? ["Cannot force-push to this branch"] : []),
    ...(rules.pullRequest ? ["Changes must be made through a pull request."] : []),
    ...(rules.mergeQueue ? ["Changes must be made through the merge queue"] : []),
    ...(oid ? checkViolations(repo, rules, oid) : []),
  ]);
}
