import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { project } from "../support/project.ts";

export const link = (target) => ({ link: target });
export const EMPTY_FOLDER = { empty: true };
/** A file that is tracked whatever the ignore rules say. */
export const forced = (text = "") => ({ forced: text });
/** Another repository with the file `inner.ts`: a `submodule`, an `unfetched` one, or merely `nested`. */
export const repository = (how) => ({ repository: how });

/** A work tree of these entries, not yet committed. Entries that an earlier one leaves no room for are skipped. */
export function workTree(entries) {
  const repo = project();
  const placed = [];
  let modules = "";
  for (const [path, entry] of Object.entries(entries)) {
    if (placed.some((other) => `${path}/`.startsWith(`${other}/`) || other.startsWith(`${path}/`))) continue;
    placed.push(path);
    const full = join(repo.root, path);
    mkdirSync(dirname(full), { recursive: true });
    if (typeof entry === "string") writeFileSync(full, entry);
    else if (entry.link) symlinkSync(entry.link, full);
    else if (entry.empty) mkdirSync(full);
    else if (entry.repository) {
      mkdirSync(full);
      project({ "inner.ts": "" }, full).commit();
      if (entry.repository === "nested") continue;
      repo.git("--literal-pathspecs", "add", "--force", "--", path);
      modules += `[submodule "m${placed.length}"]\n\tpath = ${path}\n\turl = ../other\n`;
      if (entry.repository !== "unfetched") continue;
      rmSync(full, { recursive: true });
      mkdirSync(full);
    } else {
      writeFileSync(full, entry.forced);
      repo.git("--literal-pathspecs", "add", "--force", "--", path);
    }
  }
  if (modules) {
    repo.write({ ".gitmodules": modules });
    repo.git("add", "--force", ".gitmodules");
  }
  return repo;
}
