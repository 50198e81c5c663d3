import type { Problem } from "../plan/problem.ts";
import { type GitHub, literal, nodesOf } from "./client.ts";

const NAME = "stepsync";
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

/** The key of our latest check run on a commit. */
export async function readCheckKey(github: GitHub, oid: string): Promise<string | undefined> {
  type Suites = {
    nodes: ({ checkRuns: { nodes: ({ externalId: string | null } | null)[] } | null } | null)[];
  };
  // A workflow's job can have our name, and each of its runs is a suite of its own.
  const ours = `checkName: "${NAME}", appId: ${github.appId ?? null}`;
  const runs = `checkRuns(last: 1, filterBy: { ${ours}, checkType: LATEST }) { nodes { externalId } }`;
  const commit = await github.read<{ checkSuites: Suites | null } | null>(
    `object(oid: ${literal(oid)}) { ... on Commit { checkSuites(last: 5, filterBy: { ${ours} }) { nodes { ${runs} } } } }`,
  );
  const keys = nodesOf(commit?.checkSuites).flatMap(({ checkRuns }) =>
    nodesOf(checkRuns).map(({ externalId }) => externalId),
  );
  return keys.findLast((key) => key?.startsWith(NAME))?.slice(NAME.length + 1);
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
    name: NAME,
    head_sha: oid,
    external_id: `${NAME} ${key}`,
    status: "completed",
    conclusion: passed ? "success" : "failure",
    output: { title, summary, annotations },
  });
}
