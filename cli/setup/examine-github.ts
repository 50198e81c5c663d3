import { UsageError } from "../../shared/commands/refusal.ts";
import { type GitHub, literal } from "../../shared/github/client.ts";
import { failedAs, GitHubError } from "../../shared/github/errors.ts";
import { readRepository } from "../../shared/github/repository.ts";
import { connect } from "../connect.ts";
import type { Terminal } from "../terminal.ts";
import { doubt, type Finding, fault, fine } from "./finding.ts";

/** Only reads. `paths` are the files that do nothing until they reach the default branch. */
export async function examineGitHub(
  terminal: Terminal,
  repo: string | undefined,
  paths: string[],
): Promise<Finding[]> {
  try {
    return await examineRepository(connect(terminal, repo), paths);
  } catch (thrown) {
    if (thrown instanceof UsageError) return [doubt(`GitHub was not checked. ${thrown.message}`)];
    if (!(thrown instanceof GitHubError)) throw thrown;
    return [fault(`${thrown.message.replace(/\.?$/, ".")} ${fixFor(thrown)}`)];
  }
}

function fixFor(failure: unknown): string {
  if (failedAs(failure, "unauthorized")) return "Renew the token.";
  if (failedAs(failure, "not-found", "forbidden"))
    return "Check the repository's name, and that the token may see it.";
  return "Check the connection and GITHUB_API_URL, and try again.";
}

async function examineRepository(github: GitHub, paths: string[]): Promise<Finding[]> {
  const [{ name, isArchived, hasIssues, defaultBranch }, role, ...pushed] = await Promise.all([
    readRepository(github),
    github.read<string | null>("viewerPermission", 0),
    ...paths.map((path) => github.read(`object(expression: ${literal(`HEAD:${path}`)}) { oid }`)),
  ]);
  const findings = [
    role === "READ" || role === "TRIAGE"
      ? doubt(`${github.viewer} cannot write to ${name}. \`sync\` and \`--remote\` need write access.`)
      : fine(`The token is ${github.viewer}'s, and reaches ${name}.`),
  ];
  if (isArchived) findings.push(fault(`${name} is archived, so nothing can be written. Unarchive it.`));
  if (!hasIssues) findings.push(fault(`${name} has issues turned off. Turn them on in its settings.`));
  const waiting = paths.filter((_, index) => !pushed[index]);
  if (waiting.length > 0) {
    const branch = defaultBranch?.name ?? "the default branch";
    findings.push(doubt(`Not on ${branch} yet: ${waiting.join(", ")}. Commit, and push or merge.`));
  }
  return findings;
}
