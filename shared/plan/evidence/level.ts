import type { Step } from "../model.ts";
import type { Level } from "./record.ts";

/** What views show for a done step. One that was ticked by hand, or in another tool's file, has no record. */
export const levelOf = ({ evidence, waived }: Step): Level =>
  waived.length > 0 ? "forced" : (evidence?.level ?? "none");

/** Whether a done step has a `verify` command that did not run when it was completed. */
export const isUnverified = ({ verify, evidence }: Step): boolean => verify.length > 0 && !evidence?.ran;
