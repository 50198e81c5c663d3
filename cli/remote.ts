import type { Invocation, Report } from "../shared/commands/command.ts";
import { UsageError } from "../shared/commands/refusal.ts";
import { runRemotely } from "../shared/mirror/commands/remote.ts";
import { unfinishedText } from "../shared/mirror/passes.ts";
import { PATIENCE_MS } from "../shared/mirror/write/limits.ts";
import { connect } from "./connect.ts";
import { localContext } from "./local.ts";
import { mirrorWithProgress } from "./mirror-progress.ts";
import type { Terminal } from "./terminal.ts";
import { findRoot } from "./work-tree.ts";

/** Runs a command from the table on the default branch on GitHub, and mirrors what it changed. */
export async function runRemote(invocation: Invocation, terminal: Terminal): Promise<Report> {
  const { command, options } = invocation;
  const local = command.terminalOnly
    ? command.name
    : ["file", "update-plan"].map((key) => key in options && `--${key}`).find(Boolean);
  if (local) throw new UsageError(`${local} is about this work tree, and does not go with --remote.`);
  const github = connect(terminal, typeof options.repo === "string" ? options.repo : undefined);
  const { lines, data, exitCode, commit, pending, seen } = await runRemotely(
    github,
    invocation,
    localContext(findRoot(terminal.cwd), terminal),
    PATIENCE_MS,
  );

  // The commit is what counts: if the issues cannot follow now, any later run sees to them.
  const lag =
    (commit || pending) &&
    (await mirrorWithProgress(github, terminal, { workIn: seen.repository.id }).then(
      ({ unavailable, unfinished }) => unavailable ?? (unfinished && unfinishedText(unfinished)),
      (thrown: Error) => thrown.message,
    ));
  return {
    lines: () => [...lines, ...(lag ? [[`The issues are not up to date yet. ${lag}`]] : [])],
    data: () => ({
      ...data,
      ...(commit && { commit: commit.oid }),
      ...(pending && { commit: pending.branch.oid, pending: pending.waits ? "merge" : "record" }),
    }),
    ...(exitCode && { exitCode }),
  };
}
