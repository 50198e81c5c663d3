import { fingerprint } from "../plan/names.ts";

/** While the default branch is protected, each plan's commands wait on a branch in this folder. */
export const BRANCH_FOLDER = "stepsync-commands/";

export const branchFor = (plan: string): string =>
  BRANCH_FOLDER + (/^[\p{L}\p{N}_-]+$/u.test(plan) ? plan : fingerprint(plan));
