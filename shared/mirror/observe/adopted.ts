import type { GitHub } from "../../github/client.ts";
import { filterTogether } from "../../github/filter-together.ts";
import { type Issue, readIssue } from "../../github/issues.ts";
import { type Post, readPosts } from "../../github/posts.ts";
import { adoptingSteps } from "../../plan/issue-numbers.ts";
import { fingerprint } from "../../plan/names.ts";
import type { StepView } from "../../plan/state.ts";
import type { Workspace } from "../../plan/workspace.ts";
import type { Obstacle } from "../../render/adopted.ts";
import { ADOPTED } from "../../render/labels.ts";
import { type Marker, parseBody } from "../../render/marker.ts";
import { hasLabel } from "../diff/labels.ts";
import type { OurIssue } from "../diff/state.ts";
import { signedBy } from "./trust.ts";

interface Sections {
  /** Our comments that hold a step's marker, newest first. */
  sections: Post[];
  stateChanges: number;
}

/** Gathers the issues that steps adopt, and those that they did and that have yet to be let go. */
export class AdoptedFinder {
  readonly obstacles = new Map<number, Obstacle>();
  readonly #github: GitHub;
  readonly #repositoryId: string;
  readonly #read = new Map<number, Promise<[Issue | null | undefined, Sections]>>();
  #steps = new Map<number, StepView>();

  constructor(github: GitHub, repositoryId: string) {
    this.#github = github;
    this.#repositoryId = repositoryId;
  }

  /** Learns which issues the plans name, and returns their numbers. */
  expect({ plans }: Workspace): number[] {
    this.#steps = adoptingSteps(plans);
    return [...this.#steps.keys()];
  }

  /** Whether an issue may carry a plan's label although we did not make it. */
  mayBeAdopted(issue: Issue): boolean {
    return this.#read.has(issue.number) || this.#steps.has(issue.number) || hasLabel(issue, ADOPTED);
  }

  /** The issue, if it is adopted or still bears the signs of it. */
  async find(number: number): Promise<OurIssue | undefined> {
    const reading =
      this.#read.get(number) ?? Promise.all([readIssue(this.#github, number), this.#sections(number)]);
    this.#read.set(number, reading);
    const [issue, found] = await reading;
    const isMarked = found.sections.length > 0;
    const obstacle = await obstacleTo(this.#github, this.#repositoryId, issue, isMarked);
    if (obstacle) this.obstacles.set(number, obstacle);
    if (!issue || (obstacle && obstacle !== "locked")) return undefined;
    const step = obstacle ? undefined : this.#steps.get(number);
    return step || isMarked || hasLabel(issue, ADOPTED) ? this.#adopted(issue, found, step) : undefined;
  }

  async #sections(number: number, before?: string): Promise<Sections> {
    const { posts, earlier, stateChanges } = await readPosts(this.#github, number, before);
    const sections = await filterTogether(posts, (post) => isSection(this.#github, post));
    return sections.length === 0 && earlier ? this.#sections(number, earlier) : { sections, stateChanges };
  }

  #adopted(issue: Issue, { sections, stateChanges }: Sections, step: StepView | undefined): OurIssue {
    const [section, ...twins] = sections;
    const parts = parseBody(section?.body ?? "");
    const marker: Marker = parts.marker ?? {
      kind: "step",
      plan: step?.plan.name ?? "",
      id: step?.id ?? "",
      name: step && fingerprint(step.name),
      key: fingerprint(`#${issue.number}`),
      by: this.#github.viewer,
    };
    // The marker is written before the closing or reopening that it tells of, which may never have followed.
    const closed = marker.stateChanges === stateChanges ? issue.closure !== undefined : marker.closed;
    return {
      ...issue,
      body: section?.body ?? "",
      parts,
      marker: { ...marker, closed },
      children: [],
      adoption: {
        comment: section?.id,
        twins: twins.map(({ id }) => id),
        since: sections.at(-1)?.createdAt,
        stateChanges,
      },
    };
  }
}

/** Only at the very start: further down it may be a stranger's text, which another workflow has quoted. */
async function isSection(github: GitHub, { body, author }: Post): Promise<boolean> {
  const { marker } = parseBody(body);
  return (
    marker?.kind === "step" && body.search(/^<!-- stepsync:v1 /) === 0 && signedBy(github, author, marker.by)
  );
}

/** `issue` is what `readIssue` gave. `isMarked` says that it has our comment, and so was adopted before. */
export async function obstacleTo(
  github: GitHub,
  repositoryId: string,
  issue: Issue | null | undefined,
  isMarked: boolean,
): Promise<Obstacle | undefined> {
  if (issue === undefined) return "pull";
  if (issue?.repositoryId !== repositoryId) return "missing";
  if (isMarked) return undefined;
  const { marker } = parseBody(issue.body);
  if (marker && (await signedBy(github, issue.author, marker.by))) return "ours";
  return issue.locked ? "locked" : undefined;
}
