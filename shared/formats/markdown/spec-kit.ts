import { DEFAULT_DEPENDENCY_TYPE, parsePriority } from "../../plan/model.ts";
import { unreadable } from "../../plan/problem.ts";
import { type Dialect, numberedPhase } from "./checklist.ts";
import { afterLabel } from "./dialects.ts";
import type { Item, Outline } from "./outline.ts";

const ID = String.raw`T-?\d{1,5}(?:[.-]\d+)*(?:[a-z]\d*)?(?![a-z\d])`;
/** `T012`, `**T001**`, `**T2 (P).**`, `[T3]` */
const LEADING_ID = new RegExp(
  String.raw`^(\*\*|__|\`|\[)?(${ID})(?!-T)( \(P\))?[.:]?(\*\*|__|\`|\])?[.:]?\s*(?:[-–—]\s+)?`,
  "i",
);
const LEADING_TAG = /^\[(P|US\d+)\](?!\()\s*/;

const THROUGH = String.raw`\.{2,3}|[-–—…]|to|through`;
const DEPENDS_ON = new RegExp(
  String.raw`depends\s+on[\s:[(]*(?:tasks?\s+)?(${ID}(?:(?:[\s,&+/[\]]|and|${THROUGH}){1,12}${ID})*)`,
  "gi",
);
const ID_OR_RANGE = new RegExp(String.raw`(${ID})(?:\s*(?:${THROUGH})\s*(${ID}))?`, "gi");
const MAX_RANGED = 1_000_000;

export const isSpecKit = ({ items }: Outline): boolean =>
  items.some(({ text }) => LEADING_ID.exec(text)?.[2]?.startsWith("T"));

/** Parts an item's text into its id, its `[P]` and `[US1]`, and the name. */
function splitText(text: string): { id: string; tags: string[]; name: string } {
  const [lead = "", opening = "", id = "", parallel, closing] = LEADING_ID.exec(text) ?? [];
  const tags = parallel ? ["P"] : [];
  let name = afterLabel(text, lead, opening, closing);
  for (let tag = LEADING_TAG.exec(name); tag; tag = LEADING_TAG.exec(name)) {
    tags.push(tag[1] as string);
    name = name.slice(tag[0].length);
  }
  return { id, tags, name };
}

const numberOf = (id: string): number => Number(/\d+/.exec(id)?.[0]);

/** spec-kit works phase by phase, and task by task but for neighbours marked `[P]`. */
export function specKit(outline: Outline, path: string): Dialect {
  const ids = outline.items.map(({ text }) => splitText(text).id).filter(Boolean);
  const spellings = new Map(ids.map((id) => [id.toUpperCase(), id]));
  const byNumber: string[][] = [];
  for (const id of spellings.values()) {
    byNumber[numberOf(id)] ??= [];
    byNumber[numberOf(id)]?.push(id);
  }
  let ranged = 0;

  function dependencies({ text, notes, row }: Item, own: string): string[] {
    const prose = `${text}\n${notes}`.replace(/[*_`]/g, "");
    const lists = [...prose.matchAll(DEPENDS_ON)].map(([, list]) => list);
    return [...lists.join(",").matchAll(ID_OR_RANGE)].flatMap(([, first = "", last]) => {
      if (!last) return first;
      ranged += Math.abs(numberOf(last) - numberOf(first));
      if (ranged > MAX_RANGED)
        throw unreadable(path, row + 1, "The ranges of ids pass the limit of a million.", "Narrow them.");
      const between = byNumber.slice(numberOf(first) + 1, numberOf(last)).flat();
      return [first, ...between, last].filter((id) => id !== own);
    });
  }

  return {
    format: "spec-kit",
    started: "~",
    order: "steps",
    refine(item) {
      const { id, tags, name } = splitText(item.text);
      const remarks = tags.map((tag) => (tag === "P" ? "May run in parallel." : `User story ${tag}.`));
      return {
        id,
        name,
        deps: dependencies(item, id).map((written) => ({
          id: spellings.get(written.toUpperCase()) ?? written,
          type: DEFAULT_DEPENDENCY_TYPE,
        })),
        parallel: tags.includes("P"),
        labels: tags.filter((tag) => tag !== "P"),
        priority: parsePriority(/^\[(P\d)\]/.exec(name)?.[1] ?? "") ?? "",
        notes: `${remarks.join(" ")}\n\n${item.notes}`.trim(),
        ...numberedPhase(item),
      };
    },
  };
}
