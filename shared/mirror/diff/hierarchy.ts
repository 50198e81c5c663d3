import type { IssueRef } from "../../github/issues.ts";
import type { OurIssue } from "./state.ts";
import { MAX_LEVELS, MAX_SUB_ISSUES } from "./tree.ts";

/** How our issues hang together on GitHub, as it will be after the moves that are planned so far. */
export class Hierarchy {
  readonly #parents = new Map<string, string>();
  readonly #children = new Map<string, Set<string>>();

  constructor(issues: Iterable<OurIssue>) {
    for (const { id, parent, children } of issues) {
      if (parent) this.#parents.set(id, parent.id);
      this.#children.set(id, new Set(children.map((child) => child.id)));
    }
  }

  /** Moves an issue, with all below it, unless GitHub would refuse for now. A new issue needs only some unique id. */
  tryAttach(id: string, parent: IssueRef): boolean {
    const siblings = this.#children.get(parent.id) ?? new Set();
    const above = this.#lineage(parent.id);
    if (siblings.size >= MAX_SUB_ISSUES || above.includes(id) || !this.#fits(id, MAX_LEVELS - above.length))
      return false;
    this.#children.get(this.#parents.get(id) ?? "")?.delete(id);
    this.#parents.set(id, parent.id);
    siblings.add(id);
    return true;
  }

  /** An issue and those above it. */
  #lineage(id: string | undefined, levels = MAX_LEVELS): string[] {
    return id && levels > 0 ? [id, ...this.#lineage(this.#parents.get(id), levels - 1)] : [];
  }

  #fits(id: string, levels: number): boolean {
    return levels > 0 && [...(this.#children.get(id) ?? [])].every((child) => this.#fits(child, levels - 1));
  }
}
