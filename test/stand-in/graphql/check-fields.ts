import type { CheckRun as Run } from "../model/types.ts";
import type { World } from "../model/world.ts";
import { appJson } from "../shapes/accounts.ts";
import { connection, connectionById } from "./connections.ts";
import { type Arguments, type Context, type GitNode, type Resolvers, rejectOthers } from "./resolvers.ts";

/** An App's check runs on one commit. */
interface Suite {
  runs: Run[];
}

const matching = (world: World, runs: Run[], { checkName, appId }: Arguments) =>
  runs.filter(
    ({ name, app }) => (!checkName || name === checkName) && (!appId || appJson(world, app).id === appId),
  );

export function checkSuites({ repo, oid }: GitNode, { filterBy, ...page }: Arguments, { world }: Context) {
  const runs = repo.checkRuns.filter(({ headSha }) => headSha === oid);
  const apps = new Set(matching(world, runs, filterBy ?? {}).map(({ app }) => app));
  return connection(
    [...apps].map((owner): Suite => ({ runs: runs.filter(({ app }) => app === owner) })),
    page,
  );
}

const CheckSuite: Resolvers<Suite> = {
  checkRuns({ runs }, { filterBy, ...page }, { world }) {
    const { checkName, appId, checkType, ...others } = filterBy ?? {};
    rejectOthers("CheckSuite.checkRuns", others);
    const isLatest = (run: Run) => runs.findLast(({ name }) => name === run.name) === run;
    return connectionById(
      matching(world, runs, { checkName, appId }).filter((run) => checkType !== "LATEST" || isLatest(run)),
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
