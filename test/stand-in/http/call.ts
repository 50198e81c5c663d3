import type { LoggedRequest, LoggedWrite } from "../logs.ts";
import { fullName } from "../model/addresses.ts";
import { Refusal } from "../model/refusal.ts";
import type { Caller, Issue, Repo } from "../model/types.ts";
import type { Reply } from "./messages.ts";
import type { Api, Meter } from "./meter.ts";

export interface ApiCaller extends Caller {
  request: LoggedRequest;
  meter: Meter;
}

/** A REST or GraphQL request that has been understood, and not yet run. */
export interface Call extends Pick<LoggedRequest, "operations" | "isWrite" | "query" | "variables"> {
  run(caller: ApiCaller): Reply;
}

export interface WriteTarget {
  repo?: Repo;
  issue?: Issue;
}

/** Runs one write, charging and logging it. `target` is asked again afterwards, to name a new issue. */
export function attemptWrite<Result>(
  caller: ApiCaller,
  api: Api,
  attempt: Pick<LoggedWrite, "name" | "input"> & { target: (result?: Result) => WriteTarget },
  write: () => Result,
): Result {
  const { world, account } = caller;
  const entry: LoggedWrite = {
    at: world.clock.now(),
    actor: account.login,
    name: attempt.name,
    input: attempt.input,
  };
  const aim = ({ issue, repo = issue?.repo }: WriteTarget) => {
    entry.repo ??= repo && fullName(repo);
    entry.issue ??= issue?.number;
  };
  world.logs.writes.push(entry);
  aim(attempt.target());
  try {
    caller.meter.admitContent(api);
    const result = write();
    aim(attempt.target(result));
    return result;
  } catch (error) {
    entry.refused = (error as Error).message;
    throw error;
  }
}

export function noteBrokenLimit({ world, account }: Caller, error: unknown): void {
  if (!(error instanceof Refusal) || !error.details.limit) return;
  const { limit } = error.details;
  world.logs.brokenLimits.push({
    at: world.clock.now(),
    actor: account.login,
    limit,
    message: error.message,
  });
}
