import type { GitHub } from "../../github/client.ts";
import { ignoring } from "../../github/errors.ts";
import { listLabelNames, readLabel } from "../../github/labels.ts";
import { APP } from "../../render/labels.ts";
import type { Writer } from "../write/writer.ts";

// Anyone's App can open issues and comment in a public repository, and the permission API knows
// nothing of Apps. So before it writes, ours makes a label with its name, which takes write access.

export const WORKFLOW_BOT = "github-actions";

/** The logins that have the label, and those that a tracking issue lists, since unused labels go first in a clean-up. */
const known = (github: GitHub): Promise<Record<"labelled" | "vouched", Set<string>>> =>
  github.remember("apps", async () => ({ labelled: new Set(), vouched: new Set() }));

/** Send it with the reads whose authors will be asked about, and it spares a request. */
export async function loadApps(github: GitHub): Promise<void> {
  const [names, { labelled }] = await Promise.all([listLabelNames(github, APP), known(github)]);
  for (const name of names) labelled.add(name.slice(APP.length));
}

export async function vouchForApps(github: GitHub, logins: string[]): Promise<void> {
  for (const login of logins) (await known(github)).vouched.add(login);
}

/** Every App that is known to have rights here, or nothing if there is none. */
export async function knownApps(github: GitHub): Promise<string[] | undefined> {
  const { labelled, vouched } = await known(github);
  const all = [...new Set([...vouched, ...labelled])].sort();
  return all.length > 0 ? all : undefined;
}

export async function isRegisteredApp(github: GitHub, login: string): Promise<boolean> {
  const { labelled, vouched } = await known(github);
  if (vouched.has(login) || labelled.has(login)) return true;
  if (await readLabel(github, APP + login)) labelled.add(login);
  return labelled.has(login);
}

/** Makes the label, if the token is an App's and `loadApps` has found none. */
export async function registerApp(github: GitHub, writer: Writer): Promise<void> {
  const { viewer, viewerIsBot } = github;
  if (!viewerIsBot || viewer === WORKFLOW_BOT || (await known(github)).labelled.has(viewer)) return;
  const description = "Lets stepsync's other hosts trust what this App writes. Keep it.";
  await writer
    .send({ kind: "create-label", name: APP + viewer, color: "ededed", description })
    .catch(ignoring("taken"));
  await vouchForApps(github, [viewer]);
}
