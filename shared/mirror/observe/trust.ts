import type { GitHub } from "../../github/client.ts";
import type { Issue } from "../../github/issues.ts";
import { type Actor, hasWriteAccess } from "../../github/people.ts";
import type { Comment } from "../../github/threads.ts";
import type { Settings } from "../../plan/settings.ts";
import { planLabel } from "../../render/labels.ts";
import { commentMarkerOf, type Marker } from "../../render/marker.ts";
import { hasLabel } from "../diff/labels.ts";
import { isRegisteredApp, WORKFLOW_BOT } from "./apps.ts";

/** Whether one of stepsync's hosts could be writing as this account. */
export async function hasRights(github: GitHub, { login, isBot }: Actor): Promise<boolean> {
  if (login === github.viewer && isBot === github.viewerIsBot) return true;
  return isBot ? login === WORKFLOW_BOT || isRegisteredApp(github, login) : hasWriteAccess(github, login);
}

/** A marker names who wrote it, so a copy by anyone else counts for nothing. */
export const signedBy = async (github: GitHub, author: Actor, by: string): Promise<boolean> =>
  author.login === by && hasRights(github, author);

/** Whether a host is among those who gave a command both 👀 and a verdict. */
export const hasOurVerdict = async (github: GitHub, verdicts: Actor[]): Promise<boolean> =>
  (await Promise.all(verdicts.map((actor) => hasRights(github, actor)))).includes(true);

/** Whoever can apply our label can edit our issues anyway, so it spares asking about the author. */
export const isOurIssue = async (
  github: GitHub,
  issue: Pick<Issue, "author" | "labels">,
  marker: Marker,
): Promise<boolean> =>
  (issue.author.login === marker.by && hasLabel(issue, planLabel(marker.plan))) ||
  signedBy(github, issue.author, marker.by);

/** The first comment of ours that answers or announces `key`, or a key that passes that test. */
export async function findOurComment(
  github: GitHub,
  comments: Comment[],
  key: string | ((key: string) => boolean),
): Promise<(Comment & { key: string }) | undefined> {
  const fits = typeof key === "string" ? (each: string): boolean => each === key : key;
  for (const comment of comments) {
    const marker = commentMarkerOf(comment.body);
    if (marker && fits(marker.key) && (await signedBy(github, comment.author, marker.by)))
      return { ...comment, key: marker.key };
  }
  return undefined;
}

/** Copilot has one login in events and another in GraphQL. */
const botName = (login: string): string => login.toLowerCase().replace(/^copilot-swe-agent$/, "copilot");

export const isNamedBot = ({ bots }: Settings, { login }: Actor): boolean =>
  bots.map(botName).includes(botName(login));

export const mayChangePlans = async (github: GitHub, settings: Settings, actor: Actor): Promise<boolean> =>
  actor.isBot ? isNamedBot(settings, actor) : hasWriteAccess(github, actor.login);
