import type { GitHub } from "../../github/client.ts";
import { countCarriers, type Label, readLabel } from "../../github/labels.ts";
import { type LabelSpec, NEEDS, SIGNATURE } from "../../render/labels.ts";
import type { Change } from "../diff/issue.ts";
import type { Mirror } from "../diff/mirror.ts";
import type { Writer } from "../write/writer.ts";

const keyOf = ({ name }: { name: string }): string => name.toLowerCase();

/** The repository's labels, as far as this pass needs them. */
export class LabelStock {
  readonly #labels = new Map<string, Label | null>();
  readonly #github: GitHub;

  constructor(github: GitHub, mirror: Mirror) {
    this.#github = github;
    for (const { labels } of mirror.issues.values())
      for (const label of labels) this.#labels.set(keyOf(label), label);
  }

  async lookUp(specs: LabelSpec[]): Promise<void> {
    const unknown = new Map(
      specs.filter((spec) => !this.#labels.has(keyOf(spec))).map((spec) => [keyOf(spec), spec]),
    );
    await Promise.all(
      [...unknown].map(async ([key, { name }]) => this.#labels.set(key, await readLabel(this.#github, name))),
    );
  }

  /** Makes those that were looked up and are not there. */
  async make(specs: LabelSpec[], writer: Writer): Promise<void> {
    const absent = new Map(
      specs.filter((spec) => !this.#labels.get(keyOf(spec))).map((spec) => [keyOf(spec), spec]),
    );
    if (absent.size === 0) return;
    for (const [key, spec] of absent)
      writer.add({ kind: "create-label", ...spec }, ({ id }) => this.#labels.set(key, { id, ...spec }));
    await writer.flush({ insistingOn: "create-label" });
  }

  get(specs: LabelSpec[]): Label[] {
    return [...new Set(specs.flatMap((spec) => this.#labels.get(keyOf(spec)) ?? []))];
  }
}

/** A `needs:` label that would be left on nothing is deleted instead, which takes it off all its issues in one write. */
export async function deleteSpentLabels(
  github: GitHub,
  mirror: Mirror,
  changes: Change[],
  stillWanted: LabelSpec[],
): Promise<Change[]> {
  const count = (labels: Label[]): Map<string, number> => {
    const counts = new Map<string, number>();
    for (const { id } of labels) counts.set(id, (counts.get(id) ?? 0) + 1);
    return counts;
  };
  const removed = changes.flatMap((change) => (change.kind === "unlabel" ? change.labels : []));
  const [removals, carriers] = [
    count(removed),
    count([...mirror.issues.values()].flatMap(({ labels }) => labels)),
  ];
  const wanted = new Set(stillWanted.map(keyOf));
  const candidates = [...new Map(removed.map((label) => [label.id, label])).values()].filter(
    (label) =>
      label.name.startsWith(NEEDS) &&
      label.description?.endsWith(SIGNATURE) &&
      !wanted.has(keyOf(label)) &&
      removals.get(label.id) === carriers.get(label.id),
  );
  const totals = await Promise.all(candidates.map(({ name }) => countCarriers(github, name)));
  const spent = candidates.filter(({ id }, index) => (totals[index] ?? 0) <= (removals.get(id) ?? 0));

  const rest = changes.flatMap((change): Change[] => {
    if (change.kind !== "unlabel") return [change];
    const labels = change.labels.filter((label) => !spent.some(({ id }) => id === label.id));
    return labels.length > 0 ? [{ ...change, labels }] : [];
  });
  return [...spent.map((label): Change => ({ kind: "delete-label", label })), ...rest];
}
