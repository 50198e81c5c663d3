import { fingerprint } from "../plan/names.ts";

// A parent's marker lists the numbers of its children's issues under these keys.

const [ADOPTED, GROUP] = ["a:", "g:"];

export const stepKey = (id: string): string => fingerprint(id);
export const groupKey = (id: string): string => GROUP + id;
export const adoptedKey = (issue: number | undefined): string => ADOPTED + issue;

export const isAdoptedKey = (key: string): boolean => key.startsWith(ADOPTED);
export const groupOfKey = (key: string): string | undefined =>
  key.startsWith(GROUP) ? key.slice(GROUP.length) : undefined;
