import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Ajv, ValidateFunction } from "ajv";
import type { Body } from "../http/messages.ts";

const require = createRequire(import.meta.url);

let loaded: { description: Body; ajv: Ajv; operations: Map<string, Body> } | undefined;
const validators = new WeakMap<object, ValidateFunction>();

/** The description is 13 MB, so it is read when first needed, once a process. */
function load() {
  const path = new URL(
    "../../../node_modules/@octokit/openapi/generated/api.github.com.json",
    import.meta.url,
  );
  const description = JSON.parse(readFileSync(path, "utf8"));
  // As packaged, this asks for an account that is a user and an enterprise at once.
  const { properties } = description.components.schemas.installation;
  properties.account = { anyOf: properties.account.allOf };
  const ajv: Ajv = new (require("ajv"))({
    strict: false,
    validateSchema: false,
    logger: false,
    code: { optimize: false },
  });
  require("ajv-formats")(ajv, ["date-time", "uri"]);
  const items: Body[] = Object.values({ ...description.paths, ...description["x-webhooks"] });
  const operations = items.flatMap((item): Body[] => Object.values(item));
  return {
    description,
    ajv,
    operations: new Map(operations.map((operation) => [operation.operationId, operation])),
  };
}

function published() {
  loaded ??= load();
  return loaded;
}

function follow(node: Body): Body {
  const keys: string[] | undefined = node.$ref?.split("/").slice(1);
  return keys ? follow(keys.reduce((parent, key) => parent[key], published().description)) : node;
}

/** OpenAPI 3.0's dialect as JSON Schema, with references inlined. GitHub's `oneOf`s overlap, so any will do. */
function toJsonSchema(node: Body): Body {
  const { nullable, example, default: _, discriminator, oneOf, ...schema } = follow(node);
  if (oneOf) schema.anyOf = oneOf;
  for (const key of ["anyOf", "allOf"]) schema[key] &&= schema[key].map(toJsonSchema);
  for (const key of ["items", "additionalProperties"]) {
    if (typeof schema[key] === "object") schema[key] = toJsonSchema(schema[key]);
  }
  schema.properties &&= Object.fromEntries(
    Object.entries<Body>(schema.properties).map(([name, property]) => [name, toJsonSchema(property)]),
  );
  return nullable ? { anyOf: [schema, { type: "null" }] } : schema;
}

function departure(schema: Body | undefined, value: unknown, name: string): string | undefined {
  if (!schema) return undefined;
  const { ajv } = published();
  const validate = validators.get(follow(schema)) ?? ajv.compile(toJsonSchema(schema));
  validators.set(follow(schema), validate);
  return validate(value) ? undefined : ajv.errorsText(validate.errors, { dataVar: name });
}

function operation(id: string): Body {
  const found = published().operations.get(id);
  if (!found) throw new Error(`The OpenAPI description has no operation ${id}.`);
  return found;
}

const jsonSchemaOf = (part: Body | undefined) => part && follow(part).content?.["application/json"]?.schema;

/** Each of these says how the value departs from the published description, if it does. */
export const checkBody = (id: string, body: unknown): string | undefined =>
  departure(jsonSchemaOf(operation(id).requestBody), body, "body");

export function checkQuery(id: string, query: URLSearchParams): string | undefined {
  const parameters: Body[] = operation(id).parameters?.map(follow) ?? [];
  for (const [name, text] of query) {
    const schema = parameters.find(
      (parameter) => parameter.in === "query" && parameter.name === name,
    )?.schema;
    if (!schema) return `there is no query parameter "${name}"`;
    const isText = follow(schema).type === "string" || !/^(\d+|true|false)$/.test(text);
    const problem = departure(schema, isText ? text : JSON.parse(text), name);
    if (problem) return problem;
  }
  return undefined;
}

export function checkReply(id: string, status: number, body: unknown): string | undefined {
  const response = operation(id).responses[status];
  return response ? departure(jsonSchemaOf(response), body, "reply") : `status ${status} is not described`;
}

/** The method and path of an operation. */
export function describedRoute(id: string): string | undefined {
  const paths = Object.entries<Body>(published().description.paths);
  return paths
    .flatMap(([path, item]) =>
      Object.keys(item).map((method) => ({ path, method, id: item[method].operationId })),
    )
    .filter((route) => route.id === id)
    .map(({ method, path }) => `${method.toUpperCase()} ${path}`)[0];
}
