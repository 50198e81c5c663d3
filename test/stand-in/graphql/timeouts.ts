import type { DefinitionNode, DocumentNode, SelectionNode } from "graphql";
import type { ApiCaller } from "../http/call.ts";
import { json, type Reply } from "../http/messages.ts";

/** GitHub's answer to a request that is too large to finish, if this one is. */
export function timeoutOf(caller: ApiCaller, document: DocumentNode, nodeCount: number): Reply | undefined {
  const { faults } = caller.world;
  if (!faults.timeouts) return undefined;
  const { aliases = Infinity, nodes = Infinity, shape = "502" } = faults.timeouts;
  if (nodeCount <= nodes && countAliases(document.definitions) <= aliases) return undefined;
  faults.record("query-timeout", shape, caller.request);
  if (shape === "200") return json(200, { errors: [{ message: "Timeout on validation of query" }] });
  if (shape === "504") return json(504, { message: "We couldn't respond to your request in time." });
  const message =
    "Something went wrong while executing your query. This may be the result of a timeout, or it could be a GitHub bug.";
  return json(502, { data: null, errors: [{ message }] });
}

/** graphql's own `visit` would cost a tenth of each request. */
function countAliases(nodes: readonly (DefinitionNode | SelectionNode)[] = []): number {
  let count = 0;
  for (const node of nodes) {
    if ("alias" in node && node.alias) count++;
    if ("selectionSet" in node) count += countAliases(node.selectionSet?.selections);
  }
  return count;
}
