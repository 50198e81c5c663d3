import type { GitHub } from "../../github/client.ts";
import { ignoring } from "../../github/errors.ts";
import { listLabelNames, readLabel } from "../../github/labels.ts";
import type { Writer } from "../write/writer.ts";

/**
 * Anyone's App can open issues and comment in a public repository, and the permission API knows
 * nothing of Apps. So before it writes, ours makes a label with its name, which takes write access.
 */
const PREFIX = "stepsync:app:";

export const WORKFLOW_BOT = "github-actions";

const registered = (github: GitHub): Promise<Set<string>> => github.remember("apps", async () => new Set());

/** Send it with the reads whose authors will be asked about, and it spares a request. */
export async function loadApps(github: GitHub): Promise<void> {
  const [names, known] = await Promise.all([listLabelNames(github, PREFIX), registered(github)]);
  for (const name of names) known.add(name);
}

const vouched = (github: GitHub): Promise<Set<string>> =>
  github.remember("vouched apps", async () => new Set());

/** A label that nothing carries is the first to go in a clean-up, so the tracking issue lists the Apps too. */
export async function vouchForApps(github: GitHub, logins: string[]): Promise<void> {
  for (const login of logins) (await vouched(github)).add(login);
}

/** Every App that is known to have rights here, or nothing if there is none. */
export async function knownApps(github: GitHub): Promise<string[] | undefined> {
  const labelled = [...(await registered(github))].map((name) => name.slice(PREFIX.length));
  const all = [...new Set([...(await vouched(github)), ...labelled])].sort();
  return all.length > 0 ? all : undefined;
}

export async function isRegisteredApp(github: GitHub, login: string): Promise<boolean> {
  if ((await vouched(github)).has(login)) return true;
  const known = await registered(github);
  if (!known.has(PREFIX + login) && (await readLabel(github, PREFIX + login))) known.add(PREFIX + login);
  return known.has(PREFIX + login);
}

/** Makes the label, if the token is an App's and `loadApps` has found none. */
export async function registerApp(github: GitHub, writer: Writer): Promise<void> {
  const { viewer, viewerIsBot } = github;
  if (!viewerIsBot || viewer === WORKFLOW_BOT || (await registered(github)).has(PREFIX + viewer)) return;
  const description = "Lets stepsync's other hosts trust what this App writes. Keep it.";
  await writer
    .send({ kind: "create-label", name: PREFIX + viewer, color: "ededed", description })
    .catch(ignoring("taken"));
  await vouchForApps(github, [viewer]);
}
