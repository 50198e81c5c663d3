import { readFileSync } from "node:fs";
import { assertScalarType, buildClientSchema, type GraphQLSchema, valueFromASTUntyped } from "graphql";
import type { Features } from "../options.ts";

interface Described {
  name: string;
  fields?: { name: string; type: object }[] | null;
  inputFields?: { name: string }[] | null;
}

const fieldsOfFeature: Record<keyof Features, string[]> = {
  subIssues: [
    ...["Issue.parent", "Issue.subIssues", "Issue.subIssuesSummary", "CreateIssueInput.parentIssueId"],
    ...["Mutation.addSubIssue", "Mutation.removeSubIssue", "Mutation.reprioritizeSubIssue"],
  ],
  dependencies: [
    ...["Issue.blockedBy", "Issue.blocking", "Issue.issueDependenciesSummary"],
    ...["Mutation.addBlockedBy", "Mutation.removeBlockedBy"],
  ],
};

const ISO_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)$/;

const scalarFormats: Record<string, (text: string) => boolean> = {
  GitObjectID: (text) => /^[0-9a-f]{40}$/.test(text),
  DateTime: (text) => ISO_TIME.test(text),
  GitTimestamp: (text) => ISO_TIME.test(text),
  Base64String: (text) => text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text),
};

const schemas = new Map<string, GraphQLSchema>();

/** The published schema, less the features that are off. Built once a process. */
export function schemaFor(features: Features): GraphQLSchema {
  const key = `${features.subIssues} ${features.dependencies}`;
  const schema = schemas.get(key) ?? build(features);
  schemas.set(key, schema);
  return schema;
}

function build(features: Features): GraphQLSchema {
  // By path, because the package exports only an index that would build a second copy of the schema.
  const path = new URL("../../../node_modules/@octokit/graphql-schema/schema.json", import.meta.url);
  const file = JSON.parse(readFileSync(path, "utf8"));
  const introspection = file.data ?? file;
  const absent = Object.entries(fieldsOfFeature).flatMap(([name, fields]) =>
    features[name as keyof Features] ? [] : fields,
  );
  for (const type of introspection.__schema.types as Described[]) {
    const isPresent = ({ name }: { name: string }) => !absent.includes(`${type.name}.${name}`);
    type.fields &&= type.fields.filter(isPresent);
    type.inputFields &&= type.inputFields.filter(isPresent);
    // GitHub sends ids past 32 bits in these Int fields, which graphql-js would refuse to do.
    const databaseId = type.fields?.find(({ name }) => name === "databaseId");
    if (databaseId) databaseId.type = { kind: "SCALAR", name: "Float" };
  }
  const schema = buildClientSchema(introspection, { assumeValid: true });
  for (const [name, isValid] of Object.entries(scalarFormats)) {
    const scalar = assertScalarType(schema.getType(name));
    scalar.parseValue = (value) => {
      if (typeof value === "string" && isValid(value)) return value;
      throw new TypeError(`Could not coerce value to ${name}`);
    };
    scalar.parseLiteral = (node) => scalar.parseValue(valueFromASTUntyped(node));
  }
  return schema;
}
