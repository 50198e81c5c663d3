import { readTree } from "../git/store.ts";
import { findEntry } from "../git/trees.ts";
import { announceDispatch } from "../webhooks/payloads.ts";
import { authorize } from "./access.ts";
import { findCommit, treeOf } from "./commits.ts";
import { checkLength, unprocessable } from "./refusal.ts";
import type { Caller, Repo, WorkflowState } from "./types.ts";

const FOLDER = ".github/workflows";

export function workflowsAt(repo: Repo, revision: string): { path: string; state: WorkflowState }[] {
  const tree = treeOf(repo, findCommit(repo, revision));
  return readTree(repo.git, tree && findEntry(repo.git, tree, FOLDER)?.oid)
    .map(({ name }) => `${FOLDER}/${name}`)
    .filter((path) => /\.ya?ml$/.test(path))
    .map((path) => ({ path, state: repo.workflowStates.get(path) ?? "active" }));
}

export function dispatch(caller: Caller, repo: Repo, type: string, payload: object = {}): void {
  authorize(caller, repo, "write");
  checkLength("Dispatch", "event_type", type, 100);
  if (Object.keys(payload).length > 10) throw unprocessable("No more than 10 properties are allowed.");
  if (Buffer.byteLength(JSON.stringify(payload)) >= 65_536)
    throw unprocessable("client_payload is too large.");
  announceDispatch(caller, repo, type, payload);
}
