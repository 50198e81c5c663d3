import * as z from "zod/mini";

/** Reads a record that we left where people can edit it. There is none if it is missing or damaged. */
export function parseJson<T>(schema: z.ZodMiniType<T>, json: string | undefined): T | undefined {
  if (json === undefined) return undefined;
  try {
    return z.safeParse(schema, JSON.parse(json)).data;
  } catch {
    return undefined;
  }
}
