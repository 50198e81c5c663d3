import type { GitHub } from "../../github/client.ts";
import { filterTogether } from "../../github/filter-together.ts";
import { hasWriteAccess } from "../../github/people.ts";
import { readQuota } from "../../github/quota.ts";
import type { Comment } from "../../github/threads.ts";
import type { Mirror } from "../diff/mirror.ts";
import type { Announced, Request } from "./request.ts";

// Anyone can comment in a public repository. Those who cannot write to it are answered after
// everyone else, and together get a tenth of the budget.

const SHARE = 0.1;
const HOUR_MS = 3_600_000;
/** The lease and its release, two reactions, the reply, and the count in the tracking issue. */
const WRITES_PER_ANSWER = 6;
/** Of the commands that strangers have given in one thread, only the latest are answered. */
export const LATEST_PER_THREAD = 5;
/** Each costs a request, and a flood can come from any number of accounts. */
const MAX_PERMISSION_CHECKS = 20;

/** Whether all these comments can be answered without taking the hour's writes past the strangers' share. */
function isQuiet(github: GitHub, comments: Comment[]): boolean {
  const { budget, keepsCount } = github;
  const left = budget.leftThisHour(github.now(), budget.pace) - comments.length * WRITES_PER_ANSWER;
  return keepsCount && left >= budget.pace.writesPerHour * (1 - SHARE);
}

/**
 * The logins of those authors who cannot write. A private member is not called one, so outsiders are
 * asked about. A member may only read, but that is not worth a request while the hour is quiet.
 */
export async function strangersAmong(github: GitHub, oldestFirst: Comment[]): Promise<Set<string>> {
  const people = oldestFirst.filter(({ author }) => !author.isBot).reverse();
  const loginsOf = (outside: boolean): string[] => [
    ...new Set(people.flatMap(({ author, byOutsider }) => (byOutsider === outside ? author.login : []))),
  ];
  const [members, outsiders] = [isQuiet(github, oldestFirst) ? [] : loginsOf(false), loginsOf(true)];
  const asked = [...members, ...outsiders.slice(0, MAX_PERMISSION_CHECKS)];
  const writers = await Promise.all(asked.map((login) => hasWriteAccess(github, login)));
  return new Set([...members, ...outsiders].filter((_, index) => !writers[index]));
}

/** The comments that events told of, with those of members who cannot write marked as outsiders'. */
export async function withReadersOutside(github: GitHub, announced: Announced[]): Promise<Announced[]> {
  const readers = await strangersAmong(
    github,
    announced.flatMap(({ comment }) => (comment.byOutsider ? [] : comment)),
  );
  return announced.map((each) =>
    readers.has(each.comment.author.login)
      ? { ...each, comment: { ...each.comment, byOutsider: true } }
      : each,
  );
}

/** The closings and reopenings by which a stranger uses an author's rights over an adopted issue. */
export async function byStrangeAuthors(github: GitHub, requests: Request[]): Promise<Set<Request>> {
  const isStrange = async ({ closing, author: { login, isBot } }: Request): Promise<boolean> => {
    const isAuthor =
      closing?.issue.adoption && !closing.byMerge && !isBot && login === closing.issue.author.login;
    return !!isAuthor && !(await hasWriteAccess(github, login));
  };
  return new Set(await filterTogether(requests, isStrange));
}

/** When strangers were answered in the last hour, as the tracking issues record it. */
export const recentAnswers = ({ issues }: Mirror, now: number): number[] =>
  [...issues.values()].flatMap(({ marker }) => marker.strangers ?? []).filter((at) => at > now - HOUR_MS);

/** How many more strangers' commands may be answered now. `seen` has the times of those whose replies are in sight. */
export function answersLeft(mirror: Mirror, now: number, seen: number[]): number {
  const allowed = Math.floor((mirror.workspace.settings.writesPerHour * SHARE) / WRITES_PER_ANSWER);
  // A repository with no tracking issue has only the replies to go by.
  const given = Math.max(recentAnswers(mirror, now).length, seen.filter((at) => at > now - HOUR_MS).length);
  return Math.max(0, allowed - given);
}

/** Whether these comments alone are worth a run. Even a run that writes nothing spends the token's hourly reads. */
export async function deserveRun(github: GitHub, comments: Comment[]): Promise<boolean> {
  if (comments.some(({ byOutsider }) => !byOutsider)) return true;
  const { rest, graphql } = await readQuota(github);
  if (graphql <= SHARE) return true;
  // Half of the REST requests are kept for asking about people who turn out to be writers.
  if (rest > 0.5) return false;
  const strangers = await strangersAmong(github, comments);
  return comments.some(({ author }) => !strangers.has(author.login));
}
