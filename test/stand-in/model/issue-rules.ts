import { atLeast, grantedRole } from "./access.ts";
import { checkLength, checkPresent, Refusal, unprocessable } from "./refusal.ts";
import type { Account, Caller, Issue, Label, Repo } from "./types.ts";

export function checkIssuesEnabled(repo: Repo): void {
  if (!repo.settings.hasIssues)
    throw new Refusal(410, "FORBIDDEN", "Issues has been disabled in this repository.");
}

export function checkWording({ world }: Caller, title: string, body: string): void {
  checkPresent("Issue", "title", title);
  checkLength("Issue", "title", title, world.limits.titleLength);
  checkLength("Issue", "body", body, world.limits.bodyLength);
}

export function assignable(repo: Repo, accounts: Account[], issue?: Issue): Account[] {
  const involved = (account: Account) =>
    atLeast(grantedRole(repo, account), "read") || issue?.comments.some(({ author }) => author === account);
  return [...new Set(accounts)]
    .filter((account) => account.kind === "User" && involved(account))
    .slice(0, 10);
}

export function checkLabels(repo: Repo, labels: Label[], carried: Label[]): void {
  if (labels.length > 100)
    throw unprocessable("Issues cannot have more than 100 labels", { limit: "labels" });
  for (const label of labels) {
    if (label.repo !== repo) throw unprocessable(`Label ${label.name} belongs to another repository`);
    if (label.archived && !carried.includes(label)) throw unprocessable(`Label ${label.name} is archived`);
  }
}
