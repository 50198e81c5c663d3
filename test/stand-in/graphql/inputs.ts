import type { Account, Caller, Issue, Label, Repo } from "../model/types.ts";
import { type Arguments, lookUp } from "./resolvers.ts";

/** Each takes the mutation's `input`, and gives its payload. */
export type Mutations = Record<string, (caller: Caller, input: Arguments) => object>;

export const repoAt = (caller: Caller, id: string) => lookUp<Repo>(caller, id, "Repository");
export const issueAt = (caller: Caller, id: string) => lookUp<Issue>(caller, id, "Issue");
export const issueAtIfAny = (caller: Caller, id?: string | null) => (id ? issueAt(caller, id) : undefined);
export const threadAt = (caller: Caller, id: string) => lookUp<Issue>(caller, id, "Issue", "PullRequest");

export const labelsAt = (caller: Caller, ids?: string[] | null) =>
  (ids ?? []).map((id) => lookUp<Label>(caller, id, "Label"));
export const usersAt = (caller: Caller, ids?: string[] | null) =>
  (ids ?? []).map((id) => lookUp<Account>(caller, id, "User"));
