import type { GitHub } from "../../github/client.ts";
import { type OutsideIssue, readOwnIssue, readPublicIssues } from "../../github/outside-issues.ts";
import type { Repository } from "../../github/repository.ts";
import type { OutsideRef } from "../../plan/model.ts";
import { sameRef } from "../../plan/outside.ts";
import type { Workspace } from "../../plan/workspace.ts";
import type { Standing } from "../../render/outside.ts";
import type { Mirror } from "../diff/mirror.ts";
import { allOutsideWaits } from "../diff/outside.ts";
import type { State } from "../diff/state.ts";
import { wantedClosure } from "../diff/wanted.ts";
import { mayChangePlans } from "./trust.ts";

/** Finds out how the issues and pull requests that steps wait on stand. It reads each of them once. */
export class OutsideFinder {
  readonly #github: GitHub;
  readonly #repository: Repository;
  readonly #labelled: number[];
  readonly #thorough: boolean;
  readonly #here = new Map<number, OutsideIssue | undefined>();

  /** `labelled` carry our label. Unless it is `thorough`, it looks at another repository only for a new dependency. */
  constructor(github: GitHub, repository: Repository, labelled: number[], thorough: boolean) {
    this.#github = github;
    this.#repository = repository;
    this.#labelled = labelled;
    this.#thorough = thorough;
  }

  /** Reads those in this repository, and returns the numbers that steps wait on. */
  async readHere(workspace: Workspace): Promise<Set<number>> {
    const refs = allOutsideWaits(workspace).map(({ link }) => link.outside);
    const numbers = new Set(refs.filter((ref) => this.#isHere(ref)).map(({ number }) => number));
    const unread = [...numbers, ...this.#labelled].filter((number) => !this.#here.has(number));
    const found = await Promise.all(
      unread.map((each) => readOwnIssue(this.#github, this.#repository.id, each)),
    );
    for (const [index, number] of unread.entries()) this.#here.set(number, found[index]);
    return numbers;
  }

  async observe(mirror: Mirror): Promise<Pick<State, "standings" | "awaited">> {
    const [numbers, standings] = await Promise.all([
      this.readHere(mirror.workspace),
      this.#elsewhere(mirror),
    ]);
    for (const { link } of allOutsideWaits(mirror.workspace))
      if (this.#isHere(link.outside))
        standings.set(link.id, await this.#standing(mirror, link.outside.number));
    const issues = [...this.#here.values()].flatMap((issue) => (issue && !issue.isPull ? issue : []));
    const awaited = issues.map(({ id, number, labels }) => {
      const isWanted = numbers.has(number) && !mirror.issues.has(number) && !mirror.byNumber.has(number);
      return [number, { id, number, labels, isWanted }] as const;
    });
    return { standings, awaited: new Map(awaited) };
  }

  #isHere({ repo }: OutsideRef): boolean {
    return !repo || sameRef(repo, this.#repository.name);
  }

  async #standing({ byNumber, workspace }: Mirror, number: number): Promise<Standing> {
    // One of our own issues follows its plan, whoever closes it meanwhile.
    const node = byNumber.get(number);
    const closure = node && (wantedClosure(node) ?? "open");
    if (closure) return closure === "open" || closure === "completed" ? closure : "dropped";
    const issue = this.#here.get(number);
    if (issue?.state !== "completed") return issue?.state ?? "unreadable";
    const byWriter =
      issue.byMerge || (await mayChangePlans(this.#github, workspace.settings, issue.closedBy));
    return byWriter ? "completed" : "unvouched";
  }

  async #elsewhere({ workspace, byStep }: Mirror): Promise<Map<string, Standing>> {
    const standings = new Map<string, Standing>();
    const due = new Map<string, { repo: string; number: number }>();
    for (const { step, link } of allOutsideWaits(workspace)) {
      const { repo, number } = link.outside;
      if (!repo || this.#isHere(link.outside)) continue;
      const known = byStep.get(step)?.issue?.marker.outside?.[link.id];
      if (known && known !== "completed" && !this.#thorough) standings.set(link.id, known);
      else due.set(link.id, { repo, number });
    }
    const ids = [...due.keys()];
    const found = await this.#github.remember(`outside ${ids}`, () =>
      readPublicIssues(this.#github, [...due.values()]),
    );
    for (const [index, id] of ids.entries()) standings.set(id, standingElsewhere(found[index]));
    return standings;
  }
}

/** Only those who can push to a repository may ask for permissions there. But to close another's issue takes a role. */
function standingElsewhere(issue: OutsideIssue | undefined): Standing {
  if (issue?.state !== "completed") return issue?.state ?? "unreadable";
  return issue.byMerge || !issue.byOutsider ? "completed" : "unvouched";
}
