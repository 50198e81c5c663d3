import { fingerprint } from "../plan/names.ts";

/** While the default branch is protected, each plan's commands wait on a branch in this folder. */
export const BRANCH_FOLDER = "stepsync-commands/";

/** GitHub closes a pull request whose branch is reset to its base, so a new tip is prepared in this one. */
export const SCRATCH_FOLDER = "stepsync-replay/";

export const branchFor = (plan: string): string =>
  BRANCH_FOLDER + (/^[\p{L}\p{N}_-]+$/u.test(plan) ? plan : fingerprint(plan));
