import type { Problem } from "../plan/problem.ts";
import { type GitHub, literal, type Nodes, nodesOf } from "./client.ts";

export const CHECK_NAME = "stepsync";
const MAX_ANNOTATIONS = 50;

export interface CheckRun {
  oid: string;
  /** Tells this verdict from others on the same commit. */
  key: string;
  passed: boolean;
  title: string;
  summary: string;
  problems: Problem[];
}

export interface CheckedCommit {
  checkSuites: Nodes<{
    checkRuns: Nodes<{ externalId: string | null; conclusion: string | null }> | null;
  }> | null;
}

/** The field of a commit that `latestCheck` reads. */
export function checkField({ appId }: GitHub): string {
  // A workflow's job can have our name, and each of its runs is a suite of its own.
  const ours = `checkName: "${CHECK_NAME}", appId: ${appId ?? null}`;
  const runs = `checkRuns(last: 1, filterBy: { ${ours}, checkType: LATEST }) { nodes { externalId conclusion } }`;
  return `checkSuites(last: 5, filterBy: { ${ours} }) { nodes { ${runs} } }`;
}

export function latestCheck(
  commit: CheckedCommit | null | undefined,
): Pick<CheckRun, "key" | "passed"> | undefined {
  const runs = nodesOf(commit?.checkSuites).flatMap(({ checkRuns }) => nodesOf(checkRuns));
  const { externalId, conclusion } = runs.findLast((run) => run.externalId?.startsWith(CHECK_NAME)) ?? {};
  return externalId
    ? { key: externalId.slice(CHECK_NAME.length + 1), passed: conclusion === "SUCCESS" }
    : undefined;
}

/** The key of our latest check run on a commit. */
export async function readCheckKey(github: GitHub, oid: string): Promise<string | undefined> {
  const field = `object(oid: ${literal(oid)}) { ... on Commit { ${checkField(github)} } }`;
  return latestCheck(await github.read<CheckedCommit | null>(field))?.key;
}

/** Fails as a limit does if the budget has no room for it. */
export async function createCheckRun(
  github: GitHub,
  { oid, key, passed, title, summary, problems }: CheckRun,
): Promise<void> {
  const { budget } = github;
  const now = github.now();
  budget.insistOn(now, 1);
  const annotations = problems.slice(0, MAX_ANNOTATIONS).map(({ severity, file, line, cause, fix }) => ({
    path: file,
    start_line: line,
    end_line: line,
    annotation_level: severity === "error" ? ("failure" as const) : ("warning" as const),
    message: `${cause} ${fix}`.slice(0, 4000),
  }));
  budget.spend(budget.open(now), now, 1);
  await github.octokit.rest.checks.create({
    ...github.at,
    name: CHECK_NAME,
    head_sha: oid,
    external_id: `${CHECK_NAME} ${key}`,
    status: "completed",
    conclusion: passed ? "success" : "failure",
    output: { title, summary, annotations },
  });
}
