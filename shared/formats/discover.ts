import type { Files } from "../plan/files.ts";
import { outputFiles } from "../plan/outputs.ts";
import { USUAL_PLACES } from "./places.ts";

/** Other tools' plan files at their usual places, under the pattern that fits each place. */
export const findPlaces = (files: Files): [pattern: string, paths: string[]][] =>
  USUAL_PLACES.map(([pattern]) => [pattern, [...outputFiles(files, pattern)].sort()]);
