import {
  type DocumentNode,
  executeSync,
  type GraphQLError,
  getOperationAST,
  Kind,
  type OperationDefinitionNode,
} from "graphql";
import { type ApiCaller, type Call, noteBrokenLimit } from "../http/call.ts";
import { type HttpRequest, json, parseBody, type Reply } from "../http/messages.ts";
import { RateLimited } from "../http/rate-refusals.ts";
import { Refusal } from "../model/refusal.ts";
import { unauthorized } from "../model/tokens.ts";
import type { World } from "../model/world.ts";
import { price } from "./cost.ts";
import { checkDocument, inGitHubsWords } from "./documents.ts";
import { resolveField } from "./fields.ts";
import { schemaFor } from "./schema.ts";
import { timeoutOf } from "./timeouts.ts";

export function graphqlCall(world: World, http: HttpRequest): Call {
  const body = parseBody(http);
  const query = String(body?.query ?? "");
  const variables = { ...body?.variables };
  const { document, errors } = checkDocument(schemaFor(world.features), query);
  const operation = document && getOperationAST(document, body?.operationName);
  const fields = operation?.selectionSet.selections.filter((node) => node.kind === Kind.FIELD) ?? [];
  return {
    operations: fields.map(({ name }) => name.value),
    isWrite: operation?.operation === "mutation",
    query,
    variables,
    run(caller) {
      if (caller.via === "anonymous") throw unauthorized("This endpoint requires you to be authenticated.");
      if (caller.via === "jwt") throw unauthorized();
      if (!body) throw new Refusal(400, "BAD_REQUEST", "Problems parsing JSON");
      if (operation) return execute(caller, document, operation, variables);
      return json(200, { errors: document ? [{ message: "An operation name is required" }] : errors });
    },
  };
}

function execute(
  caller: ApiCaller,
  document: DocumentNode,
  operation: OperationDefinitionNode,
  variableValues: Record<string, unknown>,
): Reply {
  const { world, request } = caller;
  const schema = schemaFor(world.features);
  const cost = price(schema, document, operation, variableValues, world.limits.graphqlNodes);
  caller.meter.admit("graphql", cost.cost, request.isWrite);
  const timeout = timeoutOf(caller, document, cost.nodeCount);
  if (timeout) return timeout;

  const batchSize = request.isWrite ? request.operations.length : 0;
  const cut = batchSize > 1 ? world.faults.strike("partial-batch", request) : undefined;
  const mutationsLeft = cut ? (cut.after ?? 1 + world.faults.below(batchSize - 1)) : Number.POSITIVE_INFINITY;
  const { data, errors } = executeSync({
    schema,
    document,
    operationName: operation.name?.value,
    variableValues,
    contextValue: { ...caller, ...cost, mutationsLeft },
    fieldResolver: resolveField,
    typeResolver: (node) => node.kind,
  });
  if (cut?.shape === "502") return json(502, { message: "Server Error" });
  if (data === undefined) return json(200, { errors: errors?.map(inGitHubsWords) });
  return json(200, { data, errors: errors?.map((error) => fieldError(caller, error)) });
}

/** A refusal belongs to its field. Anything else, the stand-in's own faults included, fails the request. */
function fieldError(caller: ApiCaller, error: GraphQLError): object {
  const cause = error.originalError ?? error;
  if (!(cause instanceof Refusal) || cause instanceof RateLimited) throw cause;
  noteBrokenLimit(caller, cause);
  return {
    type: cause.type || undefined,
    path: error.path,
    message: cause.details.graphqlMessage ?? cause.message,
  };
}
