import {
  type DocumentNode,
  type GraphQLNamedType,
  type GraphQLSchema,
  getNamedType,
  isInterfaceType,
  isObjectType,
  Kind,
  type OperationDefinitionNode,
  type SelectionNode,
  valueFromASTUntyped,
} from "graphql";
import { Refusal } from "../model/refusal.ts";

/** A connection that a query reads, and the connections inside it. */
interface Paged {
  field: Extract<SelectionNode, { kind: Kind.FIELD }>;
  /** Reading only `totalCount` needs no page size. */
  readsItems: boolean;
  inner: Paged[];
}

export interface Cost {
  cost: number;
  nodeCount: number;
}

const outlines = new WeakMap<OperationDefinitionNode, Paged[]>();

const refuse = (type: string, message: string, limit: string) => new Refusal(200, type, message, { limit });

/** Prices a query before it runs, as GitHub does: as if every page were full. */
export function price(
  schema: GraphQLSchema,
  document: DocumentNode,
  operation: OperationDefinitionNode,
  variables: Record<string, unknown>,
  mostNodes: number,
): Cost {
  const outline = outlines.get(operation) ?? outlineOf(schema, document, operation);
  outlines.set(operation, outline);
  const values = { ...defaultsOf(operation), ...variables };
  let [fetches, nodeCount] = [0, 0];

  function count(connections: Paged[], parents: number): void {
    for (const paged of connections) {
      const items = parents * pageSize(paged, values);
      fetches += parents;
      nodeCount += items;
      count(paged.inner, items);
    }
  }
  count(outline, 1);

  if (nodeCount > mostNodes) {
    const [asked, most] = [nodeCount, mostNodes].map((number) => number.toLocaleString("en-US"));
    const message = `This query requests up to ${asked} possible nodes which exceeds the maximum limit of ${most}.`;
    throw refuse("MAX_NODE_LIMIT_EXCEEDED", message, "graphqlNodes");
  }
  return { nodeCount, cost: Math.max(1, Math.round(fetches / 100)) };
}

function defaultsOf({ variableDefinitions = [] }: OperationDefinitionNode) {
  return Object.fromEntries(
    variableDefinitions.flatMap(({ variable, defaultValue }) =>
      defaultValue ? [[variable.name.value, valueFromASTUntyped(defaultValue)]] : [],
    ),
  );
}

function pageSize({ field, readsItems }: Paged, variables: Record<string, unknown>): number {
  const connection = `the \`${field.name.value}\` connection`;
  const bounds = (field.arguments ?? [])
    .filter(({ name }) => name.value === "first" || name.value === "last")
    .map(({ name, value }) => ({ side: name.value, size: valueFromASTUntyped(value, variables) }))
    .filter(({ size }) => typeof size === "number");
  const [bound] = bounds;
  if (!bound) {
    if (!readsItems) return 0;
    const message = `You must provide a \`first\` or \`last\` value to properly paginate ${connection}.`;
    throw refuse("MISSING_PAGINATION_BOUNDARIES", message, "page size");
  }
  if (bounds.length > 1) {
    const message = `Passing both \`first\` and \`last\` to paginate ${connection} is not supported.`;
    throw refuse("INVALID_PAGINATION", message, "page size");
  }
  const size = Number(bound.size);
  if (size < 1)
    throw refuse("INVALID_PAGINATION", `\`${bound.side}\` on ${connection} must be at least 1.`, "page size");
  if (size <= 100) return size;
  const message = `Requesting ${size} records on ${connection} exceeds the \`${bound.side}\` limit of 100 records.`;
  throw refuse("EXCESSIVE_PAGINATION", message, "page size");
}

function outlineOf(
  schema: GraphQLSchema,
  document: DocumentNode,
  operation: OperationDefinitionNode,
): Paged[] {
  type Typed = { field: Paged["field"]; on: GraphQLNamedType | null | undefined };
  const fragments = document.definitions.filter((node) => node.kind === Kind.FRAGMENT_DEFINITION);

  const fieldsIn = (on: Typed["on"], selections: readonly SelectionNode[] = []): Typed[] =>
    selections.flatMap((node) => {
      if (node.kind === Kind.FIELD) return [{ field: node, on }];
      const fragment =
        node.kind === Kind.INLINE_FRAGMENT
          ? node
          : fragments.find(({ name }) => name.value === node.name.value);
      const condition = fragment?.typeCondition?.name.value;
      return fieldsIn(condition ? schema.getType(condition) : on, fragment?.selectionSet.selections);
    });

  const connectionsIn = (fields: Typed[]): Paged[] =>
    fields.flatMap(({ field, on }) => {
      const definition =
        isObjectType(on) || isInterfaceType(on) ? on.getFields()[field.name.value] : undefined;
      if (!definition) return [];
      const children = fieldsIn(getNamedType(definition.type), field.selectionSet?.selections);
      const inner = connectionsIn(children);
      if (!definition.args.some(({ name }) => name === "first")) return inner;
      const readsItems = children.some((child) => /^(nodes|edges|pageInfo)$/.test(child.field.name.value));
      return [{ field, readsItems, inner }];
    });

  return connectionsIn(fieldsIn(schema.getRootType(operation.operation), operation.selectionSet.selections));
}
