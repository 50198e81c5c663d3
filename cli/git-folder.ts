import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

/** One of git's own files. Git too passes over those that it cannot read. */
export function textOf(file: string): string {
  try {
    return existsSync(file) ? readFileSync(file, "utf8") : "";
  } catch {
    return "";
  }
}

/** The git folder that all of a repository's work trees share. */
export const commonFolder = (gitFolder: string): string =>
  resolve(gitFolder, textOf(join(gitFolder, "commondir")).trim());
