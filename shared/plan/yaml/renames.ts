import { type Piece, type Split, scalarOf, textOf } from "./pieces.ts";

/**
 * `side` with each item whose id it changed put back under its key in `base`. Otherwise a merge would
 * see a removal and an addition, and would keep the addition whatever `other` did with the item.
 */
export function underFormerKeys(side: Split, base: Split, other: Split): Split {
  const added = new Map(
    [...side.parts].filter(([key, piece]) => !base.parts.has(key) && scalarOf(piece, "id")),
  );
  const gone = [...base.parts].filter(([key, piece]) => !side.parts.has(key) && scalarOf(piece, "id"));
  if (added.size === 0 || gone.length === 0) return side;

  const formerKeys = new Map<string, string>();
  const paired = new Set<string>();
  function pairBy(
    candidates: [string, Piece][],
    trait: (piece: Piece, key: string) => string | undefined,
  ): void {
    const successors = new Map([...added].reverse().map(([key, piece]) => [trait(piece, key), key]));
    successors.delete(undefined);
    for (const [former, piece] of candidates) {
      const key = successors.get(trait(piece, former));
      if (key === undefined || paired.has(former) || !added.delete(key)) continue;
      formerKeys.set(key, former);
      paired.add(former);
    }
  }

  // An item that `other` edited needs no pairing: against a removal, that is a conflict already.
  const unedited = gone.filter(([key, piece]) => textOf(other.parts.get(key) ?? piece) === textOf(piece));
  pairBy(unedited, (piece) => scalarOf(piece, "name"));
  // Where neither side has the id, a wrong guess costs only a conflict, so weaker signs will do.
  const goneFromBoth = gone.filter(([key]) => !other.parts.has(key));
  pairBy(goneFromBoth, (piece) => textOf(piece).replace(scalarOf(piece, "id") ?? "", ""));
  const gaps = new Map([...gapsOf(base, side), ...gapsOf(side, base)]);
  pairBy(goneFromBoth, (_, key) => gaps.get(key));
  return {
    ...side,
    parts: new Map([...side.parts].map(([key, piece]) => [formerKeys.get(key) ?? key, piece])),
  };
}

/** For each key of `split` that `other` lacks, the nearest key before it that both have. */
function* gapsOf(split: Split, other: Split): Generator<[string, string]> {
  let shared = "";
  for (const key of split.parts.keys()) {
    if (other.parts.has(key)) shared = key;
    else yield [key, shared];
  }
}
