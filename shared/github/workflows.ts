import { type GitHub, literal } from "./client.ts";

const SET_UP = `... on Commit {
  workflows: file(path: ".github/workflows") { oid }
  actions: file(path: ".github/actions") { oid }
}`;

/** Whether a commit has the default branch's workflows and actions, and so runs the same version of stepsync. */
export async function hasDefaultWorkflows(github: GitHub, oid: string): Promise<boolean> {
  const [own, usual] = await Promise.all([
    github.read<object | null>(`object(oid: ${literal(oid)}) { ${SET_UP} }`, 1),
    github.read<{ target: object } | null>(`defaultBranchRef { target { ${SET_UP} } }`, 1),
  ]);
  return JSON.stringify(own) === JSON.stringify(usual?.target);
}
