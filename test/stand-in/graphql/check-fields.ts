import type { CheckRun as Run } from "../model/types.ts";
import { connection, connectionById } from "./connections.ts";
import { type Arguments, type GitNode, type Resolvers, rejectOthers } from "./resolvers.ts";

/** An App's check runs on one commit. */
interface Suite {
  runs: Run[];
}

const named = (runs: Run[], checkName?: string | null) =>
  runs.filter(({ name }) => !checkName || name === checkName);

export function checkSuites({ repo, oid }: GitNode, { filterBy, ...page }: Arguments) {
  const { checkName, ...others } = filterBy ?? {};
  rejectOthers("Commit.checkSuites", others);
  const runs = repo.checkRuns.filter(({ headSha }) => headSha === oid);
  const apps = new Set(named(runs, checkName).map(({ app }) => app));
  return connection(
    [...apps].map((owner): Suite => ({ runs: runs.filter(({ app }) => app === owner) })),
    page,
  );
}

const CheckSuite: Resolvers<Suite> = {
  checkRuns({ runs }, { filterBy, ...page }) {
    const { checkName, checkType, ...others } = filterBy ?? {};
    rejectOthers("CheckSuite.checkRuns", others);
    const isLatest = (run: Run) => named(runs, run.name).at(-1) === run;
    return connectionById(
      named(runs, checkName).filter((run) => checkType !== "LATEST" || isLatest(run)),
      page,
    );
  },
};

const CheckRun: Resolvers<Run> = {
  id: ({ nodeId }) => nodeId,
  name: ({ name }) => name,
  externalId: ({ externalId }) => externalId,
  status: ({ status }) => status.toUpperCase(),
  conclusion: ({ conclusion }) => conclusion?.toUpperCase() ?? null,
};

export const checkTypes = { CheckSuite, CheckRun };
