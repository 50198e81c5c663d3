import { type GitHub, literal } from "./client.ts";

// For its first seconds an object may not be found, even by its id, and lists may leave it out.

const PAUSES_MS = [250, 750, 1500, 2500];

/** After this long, what cannot be found is not there. */
export const NEW_FOR_MS = PAUSES_MS.reduce((sum, ms) => sum + ms);

/** Something that an event named is not there, although it has been waited for. This run does not try again. */
export class Missing extends Error {
  constructor(what: string) {
    super(`GitHub does not have ${what}.`);
  }
}

/** Reads something that should be there, and asks again for a few seconds while it is not. Gives the last answer. */
export async function untilFound<T>(
  github: GitHub,
  read: () => Promise<T>,
  isFound: (answer: T) => boolean = Boolean,
): Promise<T> {
  let answer = await read();
  for (const pauseMs of PAUSES_MS) {
    if (isFound(answer)) break;
    await github.sleep(pauseMs);
    answer = await read();
  }
  return answer;
}

/** GitHub looks up no more by id in one request. */
const MAX_NODES = 100;

/** Whether these nodes can be found, now or within a few seconds. Of too many, only the last are asked for. */
export const becomeReadable = (github: GitHub, ids: string[]): Promise<boolean> =>
  untilFound(github, async () => {
    const query = `{ nodes(ids: ${literal(ids.slice(-MAX_NODES))}) { id } }`;
    const { nodes } = await github.query<{ nodes?: unknown[] }>(query);
    return nodes?.every(Boolean) ?? false;
  });
