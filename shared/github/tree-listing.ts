import { createHash } from "node:crypto";
import { nameOf, parentOf } from "../plan/files.ts";
import type { GitHub } from "./client.ts";

export interface Entry {
  name: string;
  mode: number;
  oid: string;
}

/**
 * The folders of a tree, by their paths within it, in one request. GitHub cuts the answer short at
 * 100,000 entries and does not say where, so of such an answer only the folders that are whole are returned.
 */
export const listFolders = (github: GitHub, tree_sha: string): Promise<Map<string, Entry[]>> =>
  github.remember(`tree ${tree_sha}`, async () => {
    const { data } = await github.octokit.rest.git.getTree({ ...github.at, tree_sha, recursive: "1" });
    const { truncated, tree } = data;
    const oids = new Map([["", tree_sha]]);
    for (const { path, type, sha } of tree) if (type === "tree") oids.set(path, sha);
    const folders = new Map([...oids.keys()].map((folder): [string, Entry[]] => [folder, []]));
    for (const { path, mode, sha } of tree)
      folders.get(parentOf(path))?.push({ name: nameOf(path), mode: Number.parseInt(mode, 8), oid: sha });
    return new Map(
      [...folders].filter(([path, entries]) => !truncated || treeId(entries) === oids.get(path)),
    );
  });

/** The id that git gives a folder of exactly these entries. */
function treeId(entries: Entry[]): string {
  const bytes = Buffer.concat(
    entries.flatMap(({ mode, name, oid }) => [
      Buffer.from(`${mode.toString(8)} ${name}\0`),
      Buffer.from(oid, "hex"),
    ]),
  );
  return createHash("sha1").update(`tree ${bytes.length}\0`).update(bytes).digest("hex");
}
