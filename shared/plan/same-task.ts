import { distance } from "fastest-levenshtein";
import { grouped } from "./grouped.ts";

export interface Task {
  id: string;
  name: string;
}

/** Comparing every text with every other is for the few tasks that one edit changes. */
const MAX_COMPARISONS = 40_000;
const NUMBERED = /^\D{0,5}\d+(\.\d+)*[a-z]?$/;
const LEADING_NUMBER = /^[*\s]*(?:(?:sub-?)?task\b)?[*:\s]*(\d+(?:\.\d+)+[a-z]?|\d+[a-z]?(?=[.):]))?/;

interface Side<Item> {
  item: Item;
  id: string;
  /** Its letters and digits, without a number in front or a commit behind. */
  gist: string;
}

function sideOf<Item extends Task>(item: Item): Side<Item> {
  const text = item.name.slice(0, 200).normalize("NFKC").toLowerCase();
  const [lead = "", number] = LEADING_NUMBER.exec(text) ?? [];
  const words = text.slice(lead.length).replace(/\s\W{0,3}(?=[a-f]*\d)[\da-f]{7,40}\b.*/, "");
  return {
    item,
    id: NUMBERED.test(item.id) ? item.id : (number ?? item.id),
    gist: words.replace(/[^\p{L}\p{M}\p{N}]/gu, "").slice(0, 120) || text,
  };
}

/** How far apart two texts are, if one could be the other with a slip mended or a remark added. */
function gap(a: string, b: string): number {
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  const allowed = Math.min(short.length / 2, Math.max(2, short.length / 5));
  if (
    short.length >= 8 &&
    long.startsWith(short) &&
    !/\d\d/.test(long.slice(short.length - 1, short.length + 1))
  )
    return Math.min(long.length - short.length, allowed + 1);
  // "Migrate shard 3" is not a misspelling of "Migrate shard 4".
  if (long.length - short.length > allowed || short.replace(/\D/g, "") !== long.replace(/\D/g, ""))
    return Infinity;
  const edits = distance(short, long);
  return edits <= allowed ? edits : Infinity;
}

const byNumber = (a: { id: string }, b: { id: string }): number =>
  a.id.localeCompare(b.id, "en", { numeric: true });

/**
 * Pairs the tasks of two versions of another tool's file by their text. There, ids shift when tasks are
 * renumbered, or are made from the text. Among equals, the earlier of `then` is taken.
 */
export function matchByText<Now extends Task, Then extends Task>(now: Now[], then: Then[]): Map<Now, Then> {
  const pairs = new Map<Now, Then>();
  const [open, free] = [new Set(now.map(sideOf)), new Set(then.map(sideOf))];
  const pair = (a: Side<Now>, b: Side<Then> | undefined): void => {
    if (b && open.has(a) && free.delete(b) && open.delete(a)) pairs.set(a.item, b.item);
  };

  const earlier = grouped(free, ({ gist }) => gist);
  for (const [gist, ours] of grouped(open, (side) => side.gist)) {
    const theirs = earlier.get(gist) ?? [];
    // Tasks such as "Write tests" recur, and keep their order through a renumbering.
    if (ours.length === theirs.length && [...ours, ...theirs].every(({ id }) => NUMBERED.test(id))) {
      for (const sides of [ours, theirs]) sides.sort(byNumber);
    } else {
      const sameId = grouped(theirs, ({ id }) => id);
      for (const side of ours) pair(side, sameId.get(side.id)?.[0]);
    }
    const left = theirs.filter((side) => free.has(side));
    for (const [index, side] of ours.filter((each) => open.has(each)).entries()) pair(side, left[index]);
  }

  if (open.size * free.size > MAX_COMPARISONS) return pairs;
  const near = [...open].flatMap((a) =>
    [...free].map((b) => ({ a, b, cost: gap(a.gist, b.gist) })).filter(({ cost }) => cost < Infinity),
  );
  const moved = ({ a, b }: (typeof near)[number]): number => Number(a.id !== b.id);
  for (const { a, b } of near.sort((x, y) => x.cost - y.cost || moved(x) - moved(y))) pair(a, b);
  return pairs;
}

/** Adds the tasks that were reworded under their id. */
export function withSameIds<Now extends Task, Then extends Task>(
  pairs: Map<Now, Then>,
  now: Now[],
  then: Then[],
): Map<Now, Then> {
  const taken = new Set(pairs.values());
  const free = grouped(
    then.filter((task) => !taken.has(task)),
    ({ id }) => id,
  );
  for (const task of now) {
    const match = pairs.has(task) ? undefined : free.get(task.id)?.shift();
    if (match) pairs.set(task, match);
  }
  return pairs;
}
