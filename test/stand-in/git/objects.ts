import { createHash } from "node:crypto";

export const FOLDER_MODE = "40000";
export const FILE_MODE = "100644";
export const NO_COMMIT = "0".repeat(40);

export interface Signature {
  name: string;
  email: string;
  at: number;
}

export interface TreeEntry {
  name: string;
  mode: string;
  oid: string;
}

interface Blob {
  type: "blob";
  bytes: Buffer;
}

interface Tree {
  type: "tree";
  entries: TreeEntry[];
}

export interface Commit {
  type: "commit";
  tree: string;
  parents: string[];
  author: Signature;
  committer: Signature;
  message: string;
}

export type GitObject = Blob | Tree | Commit;

export const entryType = ({ mode }: TreeEntry): GitObject["type"] =>
  mode === FOLDER_MODE ? "tree" : mode === "160000" ? "commit" : "blob";

export const isBinary = (bytes: Buffer): boolean => bytes.subarray(0, 8000).includes(0);

export const objectId = (type: string, bytes: Buffer): string =>
  createHash("sha1").update(`${type} ${bytes.length}\0`).update(bytes).digest("hex");

/** Git orders a tree by bytes, reading a folder's name as if it ended in a slash. */
export function inGitOrder(entries: Iterable<TreeEntry>): TreeEntry[] {
  return [...entries]
    .map((entry) => ({ entry, key: Buffer.from(entry.mode === FOLDER_MODE ? `${entry.name}/` : entry.name) }))
    .sort((a, b) => Buffer.compare(a.key, b.key))
    .map(({ entry }) => entry);
}

export function encode(object: GitObject): Buffer {
  if (object.type === "blob") return object.bytes;
  if (object.type === "tree") {
    return Buffer.concat(
      object.entries.flatMap(({ mode, name, oid }) => [
        Buffer.from(`${mode} ${name}\0`),
        Buffer.from(oid, "hex"),
      ]),
    );
  }
  const sign = ({ name, email, at }: Signature) => `${name} <${email}> ${Math.floor(at / 1000)} +0000`;
  const headers = [
    `tree ${object.tree}`,
    ...object.parents.map((parent) => `parent ${parent}`),
    `author ${sign(object.author)}`,
    `committer ${sign(object.committer)}`,
  ];
  return Buffer.from(`${headers.join("\n")}\n\n${object.message}\n`);
}

export function decode(type: string, bytes: Buffer): GitObject | undefined {
  if (type === "blob") return { type, bytes };
  if (type === "tree") return decodeTree(bytes);
  return type === "commit" ? decodeCommit(bytes.toString()) : undefined;
}

function decodeTree(bytes: Buffer): Tree {
  const entries: TreeEntry[] = [];
  for (let start = 0; start < bytes.length; ) {
    const space = bytes.indexOf(" ", start);
    const end = bytes.indexOf(0, space);
    entries.push({
      mode: bytes.toString("utf8", start, space),
      name: bytes.toString("utf8", space + 1, end),
      oid: bytes.toString("hex", end + 1, end + 21),
    });
    start = end + 21;
  }
  return { type: "tree", entries };
}

function decodeCommit(text: string): Commit {
  const blankLine = text.indexOf("\n\n");
  const lines = text.slice(0, blankLine).split("\n");
  const header = (key: string) =>
    lines.filter((line) => line.startsWith(`${key} `)).map((line) => line.slice(key.length + 1));
  const signature = (key: string): Signature => {
    const [, name = "", email = "", seconds] = /^(.*) <(.*)> (\d+)/.exec(header(key).join()) ?? [];
    return { name, email, at: Number(seconds) * 1000 };
  };
  return {
    type: "commit",
    tree: header("tree").join(),
    parents: header("parent"),
    author: signature("author"),
    committer: signature("committer"),
    message: text.slice(blankLine + 2).trimEnd(),
  };
}
