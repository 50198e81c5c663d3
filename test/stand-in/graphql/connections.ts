import { Refusal } from "../model/refusal.ts";

export interface PageArguments {
  first?: number | null;
  last?: number | null;
  after?: string | null;
  before?: string | null;
}

type Rank = (number | string)[];

const toCursor = (rank: Rank) => Buffer.from(`cursor:${JSON.stringify(rank)}`).toString("base64");

function fromCursor(cursor: string): Rank {
  try {
    return [...JSON.parse(Buffer.from(cursor, "base64").toString().slice("cursor:".length))];
  } catch {
    throw new Refusal(422, "INVALID_CURSOR_ARGUMENTS", `\`${cursor}\` does not appear to be a valid cursor.`);
  }
}

function comesBefore(rank: Rank, other: Rank): boolean {
  const index = rank.findIndex((part, at) => part !== other[at]);
  return index >= 0 && (rank[index] ?? 0) < (other[index] ?? 0);
}

/**
 * One page of `items`, which must be in rising order of rank. A cursor holds a rank: with a sort key it
 * survives insertions, and with the default, a position, it does not.
 */
export function connection<Item>(
  items: readonly Item[],
  { first, last, after, before }: PageArguments,
  rankAt: (index: number) => Rank = (index) => [index],
) {
  const firstIndex = (test: (rank: Rank) => boolean) => {
    const index = items.findIndex((_, at) => test(rankAt(at)));
    return index < 0 ? items.length : index;
  };
  const [low, high] = [after && fromCursor(after), before && fromCursor(before)];
  let start = low ? firstIndex((rank) => comesBefore(low, rank)) : 0;
  let end = high ? firstIndex((rank) => !comesBefore(rank, high)) : items.length;
  if (first) end = Math.min(end, start + first);
  if (last) start = Math.max(start, end - last);
  const nodes = items.slice(start, end);
  const cursorAt = (index: number) => (nodes.length > 0 ? toCursor(rankAt(index)) : null);
  return {
    totalCount: items.length,
    nodes,
    edges: () => nodes.map((node, offset) => ({ node, cursor: cursorAt(start + offset) })),
    pageInfo: () => ({
      hasPreviousPage: start > 0,
      hasNextPage: end < items.length,
      startCursor: cursorAt(start),
      endCursor: cursorAt(end - 1),
    }),
  };
}

/** For things in the order in which they were made. */
export const connectionById = <Item extends { id: number }>(items: readonly Item[], page: PageArguments) =>
  connection(items, page, (index) => [items[index]?.id ?? 0]);

export interface Order {
  field: string;
  direction: "ASC" | "DESC";
}

export const directed = <Item>(items: readonly Item[], order?: Partial<Order> | null): readonly Item[] =>
  order?.direction === "DESC" ? items.toReversed() : items;
