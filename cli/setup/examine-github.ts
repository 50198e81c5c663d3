import { UsageError } from "../../shared/commands/refusal.ts";
import { type GitHub, literal } from "../../shared/github/client.ts";
import { failedAs, GitHubError } from "../../shared/github/errors.ts";
import { readRepository } from "../../shared/github/repository.ts";
import { connect } from "../connect.ts";
import type { Terminal } from "../terminal.ts";
import { examineProtection, examineWorkflowState } from "./examine-settings.ts";
import { doubt, type Finding, fault, fine } from "./finding.ts";

/** The files that do nothing until they reach the default branch. */
interface LocalFiles {
  workflows: string[];
  plans: string[];
}

/** Only reads. */
export async function examineGitHub(
  terminal: Terminal,
  repo: string | undefined,
  local: LocalFiles,
): Promise<Finding[]> {
  try {
    return await examineRepository(connect(terminal, repo), local);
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

async function examineRepository(github: GitHub, { workflows, plans }: LocalFiles): Promise<Finding[]> {
  const paths = [...workflows, ...plans];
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
  if (!defaultBranch) return findings;
  const settings = await Promise.all([
    examineProtection(github, defaultBranch.name, {
      isAdmin: role === "ADMIN",
      hasWorkflow: workflows.length > 0,
    }),
    ...workflows.map((path) => examineWorkflowState(github, path)),
  ]);
  return [...findings, ...settings.flat()];
}
