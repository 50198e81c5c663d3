import { type DocumentNode, visit } from "graphql";
import type { ApiCaller } from "../http/call.ts";
import { json, type Reply } from "../http/messages.ts";

/** GitHub's answer to a request that is too large to finish, if this one is. */
export function timeoutOf(caller: ApiCaller, document: DocumentNode, nodeCount: number): Reply | undefined {
  const { faults } = caller.world;
  if (!faults.timeouts) return undefined;
  const { aliases = Infinity, nodes = Infinity, shape = "502" } = faults.timeouts;
  if (nodeCount <= nodes && countAliases(document) <= aliases) return undefined;
  faults.record("query-timeout", shape, caller.request);
  if (shape === "200") return json(200, { errors: [{ message: "Timeout on validation of query" }] });
  if (shape === "504") return json(504, { message: "We couldn't respond to your request in time." });
  const message =
    "Something went wrong while executing your query. This may be the result of a timeout, or it could be a GitHub bug.";
  return json(502, { data: null, errors: [{ message }] });
}

function countAliases(document: DocumentNode): number {
  let count = 0;
  visit(document, {
    Field({ alias }) {
      if (alias) count++;
    },
  });
  return count;
}
