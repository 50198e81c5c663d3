import * as z from "zod/mini";
import { lineFinder, type UnreadableFile, unreadable } from "../../shared/plan/problem.ts";
import { lineEndOf, type Scaffold } from "./scaffold.ts";

/** Changes the object under one key of a JSON file, and keeps the file's order, indentation and line ends. */
export function editSection<Item>(
  scaffold: Scaffold,
  file: string,
  key: string,
  item: z.ZodMiniType<Item>,
  change: (section: Record<string, Item>) => void,
): void {
  const text = scaffold.files.read(file)?.replace(/^\uFEFF/, "") ?? "";
  const settings = z.safeParse(z.record(z.string(), z.unknown()), parseJson(file, text)).data;
  const section = z.safeParse(z.record(z.string(), item), settings?.[key] ?? {}).data;
  if (!settings || !section) {
    throw faultAt(file, text, text.indexOf(`"${key}"`), `"${key}" has the wrong form.`);
  }
  const before = JSON.stringify(section);
  change(section);
  if (JSON.stringify(section) === before) return;
  const written = JSON.stringify({ ...settings, [key]: section }, null, /^[ \t]+(?=")/m.exec(text)?.[0] ?? 2);
  scaffold.put(file, `${written}\n`.replaceAll("\n", lineEndOf(text)));
}

function parseJson(file: string, text: string): unknown {
  try {
    return JSON.parse(text.trim() ? text : "{}");
  } catch (thrown) {
    const { message } = thrown as SyntaxError;
    throw faultAt(file, text, Number(/position (\d+)/.exec(message)?.[1] ?? 0), "This is not valid JSON.");
  }
}

const faultAt = (file: string, text: string, offset: number, cause: string): UnreadableFile =>
  unreadable(file, lineFinder(text)(offset), cause, "Mend it, and run init again.");
