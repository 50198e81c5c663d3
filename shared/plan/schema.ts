import * as z from "zod/mini";

// Each `error` finishes the sentence "Write …". Numbers and booleans are listed for editors'
// sake: our reader hands every scalar over as the text that was typed.
export const scalars = [z.string(), z.null(), z.number(), z.boolean()] as const;

export const textSchema = z.optional(z.union(scalars, { error: "one value, in quotes if it holds a colon" }));

/** One value may stand for a list of one, and an empty value for an empty list. */
export const listOf = <Item extends z.ZodMiniType>(item: Item, error: string) =>
  z.optional(z.union([z.array(z.nullable(item)), item, z.null()], { error }));

export const proseSchema = z.optional(
  z.union([...scalars, z.array(textSchema)], { error: 'text, in quotes or after "|" if it holds a colon' }),
);

type StoredText = z.infer<typeof proseSchema>;

export function asList<Item>(value: Item | (Item | null)[] | null | undefined): NonNullable<Item>[] {
  const items = Array.isArray(value) ? value : [value];
  return items.filter((item): item is NonNullable<Item> => item != null && item !== "");
}

export function asText(value: StoredText): string {
  if (!Array.isArray(value)) return String(value ?? "").trim();
  return asList(value)
    .map((item) => `- ${item}`)
    .join("\n");
}

export const asLine = (value: StoredText): string => asText(value).replace(/[\r\n]\s*/g, " ");

export const withoutBlanks = <Fields extends object>(fields: Fields): Partial<Fields> =>
  Object.fromEntries(
    Object.entries(fields).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value)),
  ) as Partial<Fields>;
