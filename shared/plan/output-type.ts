import * as z from "zod/mini";
import { type FieldType, NO, parsedJson } from "./field-types.ts";
import { pathsIn, splitList } from "./path-lists.ts";
import { asList, asText, listOf, scalars, textSchema, withoutBlanks } from "./schema.ts";
import type { Output } from "./step-parts.ts";

// Strict, since a misspelt condition would otherwise be met by any file.
const conditional = z.strictObject(
  {
    path: z.string(),
    contains: listOf(textSchema, "a list of texts"),
    absent: textSchema,
  },
  { error: "{path: a.ts, contains: [text]} or {path: a.ts, absent: true}" },
);

const schema = z.optional(
  z.union([z.array(z.union([...scalars, conditional])), ...scalars], {
    error:
      "a list of paths, such as [src/cart.ts, docs/, {path: a.ts, contains: [text]}, {path: b.ts, absent: true}]",
  }),
);

function readOutput(stored: z.infer<typeof conditional> | string | number | boolean): Output {
  if (typeof stored !== "object") return asText(stored);
  const path = asText(stored.path);
  const conditions = withoutBlanks({
    contains: asList(stored.contains).map(asText).filter(Boolean),
    absent: !NO.test(asText(stored.absent)),
  });
  return Object.keys(conditions).length > 0 ? { path, ...conditions } : path;
}

const spelt = (outputs: Output[]): Set<string> => new Set(outputs.map((output) => JSON.stringify(output)));

export const outputsType: FieldType<Output[], Output[]> = {
  schema,
  read: (stored: z.infer<typeof schema>) =>
    typeof stored === "string" && stored ? pathsIn(stored.trim()) : asList(stored).map(readOutput),
  write: (outputs) => outputs,
  // An output that was replaced is no addition, and neither is what replaced it.
  extend(target, then, now) {
    const [had, has] = [spelt([...target, ...then]), spelt(now)];
    if (![...spelt(then)].every((output) => has.has(output))) return target;
    return [...target, ...now.filter((output) => !had.has(JSON.stringify(output)))];
  },
  short: true,
  fromText: (text) => parsedJson(text) ?? splitList(text),
};
