import { type DocumentNode, GraphQLError, type GraphQLSchema, parse, validate } from "graphql";

export interface CheckedDocument {
  document?: DocumentNode;
  errors: object[];
}

const MOST_CACHED = 5000;
const caches = new Map<GraphQLSchema, Map<string, CheckedDocument>>();

export function checkDocument(schema: GraphQLSchema, query: string): CheckedDocument {
  const cache = caches.get(schema) ?? new Map<string, CheckedDocument>();
  caches.set(schema, cache);
  const checked = cache.get(query) ?? check(schema, query);
  // The least recently used document comes first.
  cache.delete(query);
  cache.set(query, checked);
  if (cache.size > MOST_CACHED) cache.delete(cache.keys().next().value ?? "");
  return checked;
}

function check(schema: GraphQLSchema, query: string): CheckedDocument {
  try {
    const document = parse(query, { noLocation: true });
    const errors = validate(schema, document).map(inGitHubsWords);
    return errors.length > 0 ? { errors } : { document, errors };
  } catch (error) {
    if (!(error instanceof GraphQLError)) throw error;
    return { errors: [error.toJSON()] };
  }
}

/** Clients probe for features by these errors, so they keep GitHub's wording and codes. */
export function inGitHubsWords({ message }: GraphQLError): object {
  const [, fieldName, typeName] = /^Cannot query field "(\w+)" on type "(\w+)"/.exec(message) ?? [];
  if (fieldName) {
    const extensions = { code: "undefinedField", typeName, fieldName };
    return { extensions, message: `Field '${fieldName}' doesn't exist on type '${typeName}'` };
  }
  const [, argumentName, name] = /Field "(\w+)" is not defined by type "(\w+)"/.exec(message) ?? [];
  if (!argumentName) return { message };
  const variable = /^Variable "(\$\w+)"/.exec(message)?.[1];
  if (variable) {
    const cause = `${argumentName} (Field is not defined on ${name})`;
    return { message: `Variable ${variable} of type ${name}! was provided invalid value for ${cause}` };
  }
  const extensions = { code: "argumentNotAccepted", name, typeName: "InputObject", argumentName };
  return { extensions, message: `InputObject '${name}' doesn't accept argument '${argumentName}'` };
}
