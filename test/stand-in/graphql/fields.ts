import type { GraphQLFieldResolver } from "graphql";
import { attemptWrite, type WriteTarget } from "../http/call.ts";
import { Refusal, Unimplemented } from "../model/refusal.ts";
import { checkTypes } from "./check-fields.ts";
import { commentMutations } from "./comment-mutations.ts";
import { gitTypes } from "./git-fields.ts";
import { gitMutations } from "./git-mutations.ts";
import { issueTypes } from "./issue-fields.ts";
import { issueMutations } from "./issue-mutations.ts";
import { labelMutations } from "./label-mutations.ts";
import { linkMutations } from "./link-mutations.ts";
import { pullTypes } from "./pull-fields.ts";
import { pullMutations } from "./pull-mutations.ts";
import { repositoryTypes } from "./repository-fields.ts";
import { type Arguments, type Context, findNode, type Resolvers, repoOf } from "./resolvers.ts";
import { timelineTypes } from "./timeline-fields.ts";

export interface Execution extends Context {
  /** How many more mutations may land before a fault cuts the batch short. */
  mutationsLeft: number;
}

export const types: Record<string, Resolvers<never>> = {
  ...repositoryTypes,
  ...issueTypes,
  ...timelineTypes,
  ...pullTypes,
  ...gitTypes,
  ...checkTypes,
};
const mutations = {
  ...issueMutations,
  ...linkMutations,
  ...labelMutations,
  ...commentMutations,
  ...gitMutations,
  ...pullMutations,
};

/** A type with no table of resolvers, such as a connection or a payload, is a plain object. */
export const resolveField: GraphQLFieldResolver<Arguments, Execution> = (source, args, context, info) => {
  const { parentType, fieldName } = info;
  if (parentType.name === "Mutation") return mutate(context, fieldName, args.input);
  const table = types[parentType.name];
  const resolve = table?.[fieldName];
  if (resolve) return resolve(source as never, args, context);
  if (table || !(fieldName in source)) throw new Unimplemented(`${parentType.name}.${fieldName}`);
  return typeof source[fieldName] === "function" ? source[fieldName](args) : source[fieldName];
};

function mutate(context: Execution, name: string, { clientMutationId, ...input }: Arguments): object {
  const mutation = mutations[name];
  if (!mutation) throw new Unimplemented(`Mutation.${name}`);
  if (context.mutationsLeft-- <= 0) {
    throw new Refusal(502, "RESOURCE_LIMITS_EXCEEDED", "Resource limits for this query exceeded.");
  }
  const target = (payload?: Arguments) => targetOf(context, input, payload);
  return {
    clientMutationId,
    ...attemptWrite(context, "graphql", { name, input, target }, () => mutation(context, input)),
  };
}

function targetOf(context: Context, input: Arguments, payload: Arguments = {}): WriteTarget {
  const { id, issueId, subjectId, labelableId, assignableId, pullRequestId, repositoryId, refId, branch } =
    input;
  const given =
    id ?? issueId ?? subjectId ?? labelableId ?? assignableId ?? pullRequestId ?? repositoryId ?? refId;
  const node = payload.issue ?? payload.pullRequest ?? findNode(context, given ?? branch?.id ?? "");
  const repo = repoOf(node) ?? context.world.repoNames.get(branch?.repositoryNameWithOwner?.toLowerCase());
  return { repo, issue: node?.issue ?? (node?.number ? node : undefined) };
}
