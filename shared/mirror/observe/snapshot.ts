import { openWorkspace } from "../../formats/open-workspace.ts";
import type { GitHub } from "../../github/client.ts";
import { filesAt, type RawCommit, readCommit, settle } from "../../github/commit-files.ts";
import { outputExists } from "../../plan/outputs.ts";
import { type Problem, UnreadableFile } from "../../plan/problem.ts";
import { DEFAULT_SETTINGS } from "../../plan/settings.ts";
import type { Workspace } from "../../plan/workspace.ts";

/** The plans at one commit on GitHub. */
interface Snapshot {
  oid: string;
  workspace: Workspace;
  /** While there are any, every plan counts as invalid: nobody can tell which ones there are. */
  settingsProblems: Problem[];
}

/** A branch's plans. */
export interface Branch extends Snapshot {
  /** `owner/name`, as it is now. */
  repo: string;
  name: string;
  /** The head as it was read. Any later commits are this pass's own. */
  seenOid: string;
}

export async function openBranch(
  github: GitHub,
  repo: string,
  name: string,
  tip: RawCommit,
): Promise<Branch> {
  return { ...(await openSnapshot(github, tip)), repo, name, seenOid: tip.oid };
}

function openSnapshot(github: GitHub, commit: RawCommit): Promise<Snapshot> {
  const { oid } = commit;
  return github.remember(`snapshot ${oid}`, async () => {
    const files = filesAt(github, commit);
    try {
      return { oid, workspace: await settle(() => openWorkspace(files)), settingsProblems: [] };
    } catch (thrown) {
      if (!(thrown instanceof UnreadableFile)) throw thrown;
      const { problems } = thrown;
      const workspace = await settle(() => openWorkspace(files, DEFAULT_SETTINGS));
      const invalid = workspace.planFiles.map(({ name, path }) => ({ name, path, problems }));
      return { oid, workspace: { ...workspace, plans: [], invalid, problems }, settingsProblems: problems };
    }
  });
}

export async function readPlans(github: GitHub, oid: string): Promise<Workspace | undefined> {
  const commit = await readCommit(github, oid);
  return commit?.oid ? (await openSnapshot(github, commit)).workspace : undefined;
}

/** Looks up every declared output at once, after which pure code can ask about them freely. */
export async function loadOutputs({ files, plans }: Workspace): Promise<void> {
  const own = plans.flatMap(({ steps }) => steps);
  // A graph also shows the steps that these wait on, whose plans may be invalid or archived.
  const shown = new Set([...own, ...own.flatMap(({ links }) => links.flatMap(({ step }) => step ?? []))]);
  const outputs = new Set([...shown].flatMap((step) => step.outputs));
  await Promise.all([...outputs].map((output) => settle(() => outputExists(files, output))));
}
