import { timestamp } from "../clock.ts";
import type { ApiCaller } from "../http/call.ts";
import { canRead } from "../model/access.ts";
import { parseGitNodeId } from "../model/addresses.ts";
import { notFound, Unimplemented } from "../model/refusal.ts";
import { isTooNew } from "../model/replicas.ts";
import type { Caller, Node, Repo } from "../model/types.ts";
import type { Cost } from "./cost.ts";

export interface Context extends ApiCaller, Cost {}

// biome-ignore lint/suspicious/noExplicitAny: the schema has checked the arguments before a resolver sees them
export type Arguments = Record<string, any>;

export type Resolvers<Source> = Record<
  string,
  (source: Source, args: Arguments, context: Context) => unknown
>;

export interface GitNode {
  kind: "Commit" | "Tree" | "Blob";
  repo: Repo;
  oid: string;
  /** Where it was found, which a tree's entries extend. */
  path: string;
}

export interface RefNode {
  kind: "Ref";
  repo: Repo;
  name: string;
}

const gitKinds = { commit: "Commit", tree: "Tree", blob: "Blob" } as const;

export function gitNode(repo: Repo, oid: string | undefined, path = ""): GitNode | null {
  const object = oid && repo.git.read(oid);
  return object ? { kind: gitKinds[object.type], repo, oid, path } : null;
}

export const refNode = (repo: Repo, name: string | undefined): RefNode | null =>
  name && repo.git.refs.has(name) ? { kind: "Ref", repo, name } : null;

export const entityFields: Resolvers<Node> = {
  id: ({ nodeId }) => nodeId,

  databaseId: ({ id }) => id,
  fullDatabaseId: ({ id }) => String(id),
  createdAt: ({ createdAt }) => timestamp(createdAt),
};

type AnyNode = Node | GitNode | RefNode;

export function repoOf(node: AnyNode | undefined): Repo | undefined {
  if (node?.kind === "Repository") return node;
  if (node?.kind === "IssueComment") return node.issue.repo;
  return node && "repo" in node ? node.repo : undefined;
}

export function findNode({ world }: Caller, id: string): AnyNode | undefined {
  const git = world.nodes.has(id) ? undefined : parseGitNodeId(world, id);
  return git ? ((git.isRef ? refNode : gitNode)(git.repo, git.name) ?? undefined) : world.nodes.get(id);
}

/** The node with this id, which must be of one of these kinds if any are given. */
export function lookUp<Found extends AnyNode>(caller: Caller, id: string, ...kinds: Found["kind"][]): Found {
  const node = findNode(caller, id);
  const repo = repoOf(node);
  if (!node || isTooNew(caller, "oid" in node ? node.oid : id) || (repo && !canRead(caller, repo))) {
    throw notFound(`Could not resolve to a node with the global id of '${id}'`);
  }
  if (kinds.length > 0 && !kinds.includes(node.kind)) {
    throw notFound(`Could not resolve to ${kinds[0]} node with the global id of '${id}'.`);
  }
  return node as Found;
}

/** An argument that is ignored in silence would give a wrong answer that looks right. */
export function rejectOthers(where: string, others: Arguments): void {
  const [name] =
    Object.entries(others).find(([, value]) => value !== null && value !== undefined && value !== false) ??
    [];
  if (name) throw new Unimplemented(`${name} in ${where}`);
}
