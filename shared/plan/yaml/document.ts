import * as z from "zod/mini";
import { refuseConflicts } from "../conflicts.ts";
import {
  error,
  lineFinder,
  nearest,
  type Place,
  type Problem,
  UnreadableFile,
  unreadable,
  warning,
} from "../problem.ts";
import { type Parsed, reparse } from "./reparse.ts";
import { parseTree, YamlError } from "./tree.ts";
import { isFields, offsetOf, toValue } from "./value.ts";

export type Path = readonly PropertyKey[];

export interface Document extends Parsed {
  place(path: Path): Place;
}

/** Throws `UnreadableFile`. An `earlier` version of the file only makes it quicker. */
export function parseDocument(file: string, text: string, earlier?: Document): Document {
  const lineAt = lineFinder(text);
  refuseConflicts(file, text);
  try {
    const { root, value } = (earlier && reparse(earlier, text)) ?? parseAll(text);
    return { text, root, value, place: (path) => ({ file, line: lineAt(offsetOf(root, path)) }) };
  } catch (thrown) {
    if (!(thrown instanceof YamlError)) throw thrown;
    throw unreadable(file, lineAt(thrown.offset), thrown.message, thrown.fix);
  }
}

function parseAll(text: string): Parsed {
  const root = parseTree(text);
  return { text, root, value: toValue(root) };
}

/** Checks a document against a schema whose error messages say what each value should be. */
export function conform<T>(document: Document, schema: z.ZodMiniType<T>): T {
  // Each mistake costs a kilobyte or more, so a large file is read only as far as its first.
  const context: z.core.ParseContextInternal<z.core.$ZodIssue> = {
    abortEarly: document.text.length > 100_000,
  };
  const result = z.safeParse(schema, document.value ?? {}, context);
  if (result.success) return result.data;
  const problems = result.error.issues.slice(0, 100).map(({ path, message }) => {
    const key = path.findLast((part) => typeof part === "string");
    const whole = key === undefined ? "The file" : `"${key}"`;
    const what = typeof path.at(-1) === "number" ? `An item of ${whole}` : whole;
    return error(document.place(path), `${what} has the wrong form.`, `Write ${message}.`);
  });
  throw new UnreadableFile(...problems);
}

/** Unknown keys are kept, but one that resembles a known key was probably meant to be it. */
export function typoFinder(
  known: string[],
  synonyms: Record<string, string> = {},
): (document: Document, path: Path, fields: unknown) => Problem[] {
  const meanings = new Map<string, string | undefined>(Object.entries(synonyms));
  for (const key of known) meanings.set(key, undefined);
  return (document, path, fields) => {
    if (!isFields(fields)) return [];
    const problems: Problem[] = [];
    for (const key in fields) {
      const meant = meanings.has(key) ? meanings.get(key) : nearest(key, known);
      if (!meant || meant in fields) continue;
      if (problems.length === 100) break;
      problems.push(
        warning(document.place([...path, key]), `"${key}" is ignored.`, `Did you mean "${meant}"?`),
      );
    }
    return problems;
  };
}
