import * as z from "zod/mini";
import { commands, paths } from "./field-types.ts";
import { listOf, proseSchema, textSchema } from "./schema.ts";
import { stepSchema } from "./step-fields.ts";

export const planSchema = z.looseObject(
  {
    name: textSchema,
    created: textSchema,
    context: proseSchema,
    locked: textSchema,
    max_in_progress: textSchema,
    protect: paths.schema,
    order: textSchema,
    setup: commands.schema,
    steps: z.nullish(z.array(z.nullable(stepSchema), { error: 'a list, each step starting with "- id:"' })),
    sessions: listOf(
      z.union([z.looseObject({ date: textSchema, summary: proseSchema }), z.string()]),
      'a list of sessions, each with "date" and "summary"',
    ),
  },
  { error: 'a plan as "name:", "context:" and "steps:"' },
);

export type StoredPlan = z.infer<typeof planSchema>;
