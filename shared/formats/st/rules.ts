import type { Status } from "../../plan/model.ts";
import { asList } from "../../plan/schema.ts";
import { dependenciesOf, type Fields, fieldsOf, foreignStatus, textOf } from "../fields.ts";

const KINDS_WITH_COMMAND = [
  "command",
  "test",
  "unit",
  "integration",
  "e2e",
  "lint",
  "typecheck",
  "benchmark",
];

export const stWord = (status: Status): string => (status === "done" ? "completed" : status);

export const isOver = (status: Status | undefined): boolean =>
  status === "done" || status === "deferred" || status === "canceled";

/** Whether st counts an item as part of the present plan, and not of the backlog. */
export function isSelected(item: Fields): boolean {
  const status = foreignStatus(item.status);
  return status === "in_progress" || (!isOver(status) && item.in_plan !== false);
}

/** The states in which st refuses to load a file, each as a clause. In st a dependency of any type gates. */
export function objections(items: Fields[], envelope: Fields): string[] {
  const byId = new Map(items.map((item) => [textOf(item.id), item]));
  const found = items.flatMap((item) => {
    const status = foreignStatus(item.status);
    return dependenciesOf(item.deps).flatMap(({ id }) => {
      const needed = byId.get(id);
      if (!needed || foreignStatus(needed.status) === "done") return [];
      if (status === "done" || status === "in_progress")
        return `"${textOf(item.id)}" is ${stWord(status)} while its dependency "${id}" is not completed`;
      return isSelected(item) && !isSelected(needed)
        ? `"${textOf(item.id)}" is selected while its dependency "${id}" is not`
        : [];
    });
  });
  const started = items.filter((item) => foreignStatus(item.status) === "in_progress");
  if (started.length > 1 && fieldsOf(envelope.mutation).allow_multiple_in_progress !== true) {
    const unclaimed = started.filter((item) => fieldsOf(item.claim).state !== "held");
    found.push(...unclaimed.map(({ id }) => `"${textOf(id)}" is not the only item in progress`));
  }
  return found;
}

/** Why the graph's policy keeps an item from being completed, if it does. */
export function missingProof(item: Fields, envelope: Fields): string | undefined {
  const obligations = asList(fieldsOf(item.contract).proof_obligations).map(fieldsOf);
  const demanded = fieldsOf(fieldsOf(envelope.graph).policy).completion_requires_proof === true;
  if (!demanded || obligations.length === 0 || ["epic", "decision"].includes(textOf(item.item_type))) return;

  const proof = fieldsOf(item.proof);
  if (proof.state !== "pass") return "it has no passing proof";
  if (!proof.evidence_ref) return "its proof names no evidence";
  const unmet = obligations.find(
    ({ required, command, kind }) =>
      required !== false && (command ? command !== proof.command : KINDS_WITH_COMMAND.includes(textOf(kind))),
  );
  return unmet && `its proof does not meet the obligation "${textOf(unmet.id)}"`;
}
