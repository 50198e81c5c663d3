import { fingerprint } from "../plan/names.ts";

/** While the default branch is protected, each plan's commands wait on a branch in this folder. */
export const BRANCH_FOLDER = "stepsync-commands/";

/** GitHub closes a pull request whose branch is reset to its base, so a new tip is prepared in this one. */
export const SCRATCH_FOLDER = "stepsync-replay/";

/** What people have pushed to a branch of commands is moved to this one. */
export const KEPT_FOLDER = "stepsync-kept/";

export const isOurBranch = (name: string): boolean =>
  [BRANCH_FOLDER, SCRATCH_FOLDER, KEPT_FOLDER].some((folder) => name.startsWith(folder));

export const branchFor = (plan: string): string =>
  BRANCH_FOLDER + (/^[\p{L}\p{N}_-]+$/u.test(plan) ? plan : fingerprint(plan));
