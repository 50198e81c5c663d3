import { rmSync } from "node:fs";
import { join } from "node:path";
import { hub } from "../support/hub.ts";
import { project } from "../support/project.ts";

/** Changes a work tree. `null` removes a file. */
export function apply(repo, changes) {
  for (const [path, text] of Object.entries(changes)) {
    if (text === null) rmSync(join(repo.root, path));
    else repo.write({ [path]: text });
  }
}

export function clone(commits, repo = project()) {
  for (const changes of commits) {
    apply(repo, changes);
    repo.commit();
  }
  return repo;
}

/** The same commits on the stand-in, mirrored. */
export async function hosted(commits) {
  const shop = hub();
  for (const changes of commits) shop.maintainer.push(changes);
  await shop.sync();
  shop.github.clearLogs();
  return shop;
}
