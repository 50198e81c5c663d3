import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { dirname, join } from "node:path";
import { records } from "../../git.ts";
import type { Checkout } from "./checkout.ts";

/** What is at a path, without following a link. */
export function entryAt(...parts: string[]): Stats | undefined {
  try {
    return lstatSync(join(...parts));
  } catch {
    return undefined;
  }
}

/** Stays the same when a file or folder is moved. The time tells it from a later one that reuses its number. */
export function identityAt(...parts: string[]): string | undefined {
  const entry = entryAt(...parts);
  return entry && `${entry.ino}:${entry.birthtimeMs || entry.mtimeMs}`;
}

/** `mv` also works between file systems. */
export function move(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  execFileSync("mv", ["--", from, to]);
}

export const isRepository = (folder: string): boolean => existsSync(join(folder, ".git"));

/** The files in a nested repository that its HEAD does not hold as they are. */
export function uncommittedIn(nested: Checkout): string[] {
  // An agent may have written its settings, and git would run the filters that they name.
  const filters = records(nested.ask("config", "-z", "--name-only", "--get-regexp", "^filter\\."));
  const blanks = filters.flatMap((name) => ["--config-env", `${name}=BLANK`]);
  const status = ["status", "--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=dirty"];
  const rows = nested.with({ BLANK: "", GIT_OPTIONAL_LOCKS: "0" }).ask(...blanks, ...status);
  return rows === undefined ? [".git"] : records(rows).map((row) => row.slice(3));
}

/** Changes when the file, link or nested repository at `path` does. */
export function contentHash(checkout: Checkout, path: string): string {
  const full = join(checkout.folder, path);
  const entry = entryAt(full);
  const hash = createHash("sha256");
  if (entry?.isFile()) hash.update(readFileSync(full));
  else if (entry?.isSymbolicLink()) hash.update(readlinkSync(full));
  else if (entry && isRepository(full)) {
    const nested = checkout.at(full);
    hash.update(nested.commitOf("HEAD") ?? "");
    for (const inner of uncommittedIn(nested)) hash.update(inner + contentHash(nested, inner));
  }
  return entry ? hash.digest("hex") : "";
}
