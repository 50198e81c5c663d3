import * as z from "zod/mini";
import { STATUSES } from "./model.ts";

// Each `error` finishes the sentence "Write …". Numbers and booleans are listed for editors'
// sake: our reader hands every scalar over as the text that was typed.
const scalars = [z.string(), z.null(), z.number(), z.boolean()] as const;

const text = z.optional(z.union(scalars, { error: "one value, in quotes if it holds a colon" }));

/** One value may stand for a list of one, and an empty value for an empty list. */
export const listOf = <Item extends z.ZodMiniType>(item: Item, error: string) =>
  z.optional(z.union([z.array(z.nullable(item)), item, z.null()], { error }));

const prose = z.optional(
  z.union([...scalars, z.array(text)], { error: 'text, in quotes or after "|" if it holds a colon' }),
);
const paths = listOf(text, "a list of paths, such as [src/cart.ts, docs/]");

export const checkpointSchema = z.looseObject({ done: prose, remaining: prose, notes: prose });

export const stepSchema = z.looseObject(
  {
    id: text,
    name: text,
    status: z.optional(z.union([z.enum(STATUSES), z.string(), z.null()], { error: "one status word" })),
    deps: listOf(
      z.union([...scalars, z.looseObject({ id: text, type: text })]),
      "a list of step ids, such as [cart, {id: pay, type: related}]",
    ),
    outputs: paths,
    waived: paths,
    summary: prose,
    checkpoint: z.optional(
      z.union([checkpointSchema, z.string(), z.null()], {
        error: '"done", "remaining" and "notes", each as text',
      }),
    ),
    notes: prose,
    phase: text,
    owner: text,
    hold: text,
    verify: listOf(text, "a shell command"),
    comments: listOf(
      z.union([z.looseObject({ date: text, author: text, text: prose }), z.string()]),
      'a list of comments, each with "date", "author" and "text"',
    ),
  },
  { error: 'a step as "- id: cart", with its "name" on the next line' },
);

export const planSchema = z.looseObject(
  {
    name: text,
    created: text,
    context: prose,
    locked: text,
    max_in_progress: text,
    steps: z.nullish(z.array(z.nullable(stepSchema), { error: 'a list, each step starting with "- id:"' })),
    sessions: listOf(
      z.union([z.looseObject({ date: text, summary: prose }), z.string()]),
      'a list of sessions, each with "date" and "summary"',
    ),
  },
  { error: 'a plan as "name:", "context:" and "steps:"' },
);

export type StoredPlan = z.infer<typeof planSchema>;
export type StoredStep = z.infer<typeof stepSchema>;
export type StoredText = z.infer<typeof prose>;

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
