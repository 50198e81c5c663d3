import type { Step } from "../model.ts";
import type { Level } from "./record.ts";

/** What views show for a done step. One that was ticked by hand, or in another tool's file, has no record. */
export function levelOf({ evidence, waived }: Step): Level {
  if (waived.length > 0 || evidence?.level === "forced") return "forced";
  // A level alone is only a word.
  const isBacked = evidence?.level === "verified" ? evidence.ran !== "" : evidence?.changed.length;
  return evidence && isBacked ? evidence.level : "none";
}

/** Whether a done step has a `verify` command that did not run when it was completed. */
export const isUnverified = ({ verify, evidence }: Step): boolean => verify.length > 0 && !evidence?.ran;
