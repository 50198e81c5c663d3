import { wasTouchedBy } from "../../github/branches.ts";
import type { GitHub } from "../../github/client.ts";
import {
  type Issue,
  listBackTo,
  listSubIssues,
  newestLabelled,
  numbersLabelled,
  type Placed,
  readIssue,
  readNewest,
  readParentBody,
  readSubIssues,
} from "../../github/issues.ts";
import type { Label } from "../../github/labels.ts";
import { PLANS_FOLDER } from "../../plan/project-file.ts";
import { SETTINGS_PATH } from "../../plan/settings.ts";
import type { Workspace } from "../../plan/workspace.ts";
import { groupOfKey, isAdoptedKey, stepKey } from "../../render/child-keys.ts";
import { ADOPTED, labelKey, planLabel, TRACKING } from "../../render/labels.ts";
import { hasMarker, type Marker, parseBody } from "../../render/marker.ts";
import { hasLabel } from "../diff/labels.ts";
import { isLive, type OurIssue } from "../diff/state.ts";
import { AdoptedFinder } from "./adopted.ts";
import { vouchForApps } from "./apps.ts";
import { isOurIssue } from "./trust.ts";

/** How far past the highest listed number to look for issues that the lists do not show yet. */
const LOOK_AHEAD = 10;

const marked = (issues: { number: number; body: string }[]): number[] =>
  issues.filter(({ body }) => hasMarker(body)).map(({ number }) => number);

/** The plan counts too: a run that died may have made a step's children without listing them. */
const childrenExpected = ({ kind, plan, id, children = {} }: Marker, { plans }: Workspace): number =>
  Object.keys(children).length ||
  (kind === "step" ? (plans.find(({ name }) => name === plan)?.byId.get(id)?.children.length ?? 0) : 0);

/** A marker that was edited away may have listed some. */
const mayHaveChildren = ({ marker, parts, adoption }: OurIssue, workspace: Workspace): boolean =>
  marker.kind !== "step" || childrenExpected(marker, workspace) > 0 || !(parts.marker || adoption);

/** What leads to issues that no tracking issue does. */
interface Leads {
  /** The first hundred that carry the label of adopted issues. */
  adopted: number[];
  /** With the tracking label deleted, only its own label leads to the issues of a plan that has gone. */
  planLabels: Label[];
}

/** Gathers our issues in one repository. Lists lag, so it trusts sub-issues and reads by number more. */
export class IssueFinder {
  readonly adopted: AdoptedFinder;
  readonly #issues = new Map<number, OurIssue>();
  readonly #github: GitHub;
  readonly #repositoryId: string;
  readonly #head: string;
  /** By number. `null` where nothing has the number, and `undefined` for a pull request. */
  readonly #read = new Map<number, Issue | null | undefined>();
  readonly #expanded = new Set<number>();
  readonly #searched = new Set<string>();
  /** Numbers to read unless they turn up below a parent. */
  readonly #strays: number[] = [];
  /** Those that were listed as tracking issues, but have no marker. */
  readonly #unmarked: Issue[] = [];
  readonly #leads: Leads;

  constructor(github: GitHub, repositoryId: string, head: string, leads: Leads) {
    this.#leads = leads;
    this.#head = head;
    this.#github = github;
    this.#repositoryId = repositoryId;
    this.adopted = new AdoptedFinder(github, repositoryId);
  }

  found(): ReadonlyMap<number, OurIssue> {
    return new Map(this.#issues);
  }

  /** Takes what `listTracking` gave. That is too little of a step's issue, to which anyone may have given the label. */
  async takeTracking(issues: Issue[]): Promise<void> {
    const tracking: Issue[] = [];
    for (const issue of issues) {
      if (parseBody(issue.body).marker?.kind === "plan") tracking.push(issue);
      else if (hasMarker(issue.body) || hasLabel(issue, ADOPTED)) this.#strays.push(issue.number);
      else this.#unmarked.push(issue);
    }
    await this.#take(tracking);
  }

  async #take(issues: Issue[]): Promise<void> {
    // An issue that was transferred can still hang from our tracking issue.
    const fresh = issues.filter(
      ({ number, repositoryId }) => repositoryId === this.#repositoryId && !this.#read.has(number),
    );
    for (const issue of fresh) this.#read.set(issue.number, issue);
    await Promise.all(
      fresh.map(async (issue) => {
        // Its author may be a stranger, so neither its labels nor a marker in its body make it ours.
        if (this.adopted.mayBeAdopted(issue)) {
          await this.#takeAdopted([issue.number]);
          if (this.adopted.obstacles.get(issue.number) !== "ours") return;
        }
        const parts = parseBody(issue.body);
        if (!parts.marker || !(await isOurIssue(this.#github, issue, parts.marker))) return;
        this.#keep(issue, parts.marker);
        await vouchForApps(this.#github, parts.marker.apps ?? []);
      }),
    );
  }

  /** Reads these issues, and no others. */
  async read(workspace: Workspace, numbers: number[]): Promise<void> {
    const adopted = new Set(this.adopted.expect(workspace));
    await Promise.all([
      this.#takeAdopted(numbers.filter((number) => adopted.has(number))),
      this.#fetch(numbers),
    ]);
  }

  /** Learns what hangs from one of our issues, without reading those. */
  async listSubIssues(parent: number): Promise<void> {
    this.#setChildren(parent, await listSubIssues(this.#github, parent));
  }

  /** Reads every issue that is in one of the usual places. Safe to repeat. */
  async readAll(workspace: Workspace): Promise<void> {
    const [adopted, planLabels] = [this.#leads.adopted.splice(0), this.#leads.planLabels.splice(0)];
    const [more] = await Promise.all([
      adopted.length < 100 ? [] : numbersLabelled(this.#github, ADOPTED.name),
      this.#descend(workspace, adopted),
    ]);
    await this.#followLabels(planLabels, workspace);
    await this.#descend(workspace, more);
  }

  /** Reads what hangs below the tracking issues that matter now. */
  async #descend(workspace: Workspace, labelledAdopted: number[] = []): Promise<void> {
    const adopting = this.#takeAdopted([...this.adopted.expect(workspace), ...labelledAdopted]);
    const active = new Set(workspace.planFiles.map(({ name }) => name));
    this.#adoptUnmarkedTracking(active);
    const unexpanded = (): OurIssue[] =>
      [...this.#issues.values()].filter(
        (issue) =>
          mayHaveChildren(issue, workspace) &&
          !this.#expanded.has(issue.number) &&
          (active.has(issue.marker.plan) || isLive(issue)),
      );
    for (let known = -1; known < this.#issues.size; ) {
      do await Promise.all([adopting, ...unexpanded().map((parent) => this.#expand(parent, workspace))]);
      while (unexpanded().length > 0);
      known = this.#issues.size;
      await Promise.all([
        this.#fetch([...this.#strays, ...this.#namedParents()]),
        this.#leaveTransferredParents(),
      ]);
    }
  }

  /** Reads the issues that carry these labels of plans, unless the plan has been found, or has steps to search for. */
  async #followLabels(labels: Label[], workspace: Workspace): Promise<void> {
    const searched = workspace.planFiles.filter(({ plan }) => plan?.steps.length !== 0);
    const plans = [...searched.map(({ name }) => name), ...this.#planNames()];
    const known = new Set(plans.map((name) => labelKey(planLabel(name))));
    const unknown = labels.filter((label) => !known.has(labelKey(label)));
    const numbers = await Promise.all(unknown.map(({ name }) => numbersLabelled(this.#github, name)));
    await this.#fetch(numbers.flat());
  }

  /**
   * Looks wherever an issue of these plans could be. Do this before taking one for absent. With
   * `everywhere` it goes through all the issues that were made since the repository has had plans.
   */
  async search(plans: string[], workspace: Workspace, everywhere: boolean): Promise<void> {
    const github = this.#github;
    // A plan that has just been renamed still has its old label.
    const renamed = this.#planNames().filter(
      (name) => !workspace.planFiles.some((file) => file.name === name),
    );
    const names = [...new Set([...plans, ...renamed])].filter((name) => !this.#searched.has(name));
    if (names.length === 0) return;
    for (const name of names) this.#searched.add(name);
    const [newest, older, ...labelled] = await Promise.all([
      readNewest(github),
      everywhere ? github.remember("marked issues", () => this.#allMarked()) : [],
      ...names.map((name) => numbersLabelled(github, planLabel(name).name)),
    ]);
    const numbers = [...marked(newest.issues), ...older, ...labelled.flat()];
    await Promise.all([this.#fetch(numbers), this.#lookAhead(newest.listedUpTo + 1)]);
    await this.#descend(workspace);
  }

  async #takeAdopted(numbers: number[]): Promise<void> {
    for (const issue of await Promise.all(numbers.map((number) => this.adopted.find(number))))
      if (issue && !this.#issues.get(issue.number)?.adoption) this.#issues.set(issue.number, issue);
  }

  async #allMarked(): Promise<number[]> {
    const hadNoPlans = async (time: string): Promise<boolean> => {
      const touched = [PLANS_FOLDER, SETTINGS_PATH].map((path) =>
        wasTouchedBy(this.#github, this.#head, path, time),
      );
      return !(await Promise.all(touched)).includes(true);
    };
    return marked(await listBackTo(this.#github, hadNoPlans));
  }

  #planNames(): string[] {
    return [...new Set([...this.#issues.values()].filter(isLive).map(({ marker }) => marker.plan))];
  }

  /** A parent of ours that was transferred keeps its sub-issues. Unlike a person's, it must give them up. */
  async #leaveTransferredParents(): Promise<void> {
    const away = [...this.#issues.values()].filter(({ parent }) => parent?.isElsewhere);
    await Promise.all(
      away.map(async ({ number, parent }) => {
        const body = await this.#github.remember(`parent ${parent?.id}`, () =>
          readParentBody(this.#github, number),
        );
        if (hasMarker(body))
          this.#issues.set(number, { ...(this.#issues.get(number) as OurIssue), parent: undefined });
      }),
    );
  }

  /** A step can still hang from a group that has been retired, which must not be taken for a person's issue. */
  #namedParents(): number[] {
    const below = [...this.#issues.values()].filter(({ marker }) => marker.kind !== "plan");
    return below.flatMap(({ parent }) => (parent && !parent.isElsewhere ? parent.number : []));
  }

  async #lookAhead(first: number): Promise<void> {
    for (let from = first, size = LOOK_AHEAD; ; from += size, size = 100) {
      const numbers = Array.from({ length: size }, (_, offset) => from + offset);
      await this.#fetch(numbers);
      if (numbers.slice(-LOOK_AHEAD).every((number) => this.#read.get(number) === null)) return;
    }
  }

  async #fetch(numbers: number[]): Promise<void> {
    const unread = [...new Set(numbers)].filter((number) => !this.#read.has(number));
    const found = await Promise.all(unread.map((number) => readIssue(this.#github, number)));
    await this.#take(found.filter((issue) => !!issue));
    unread.forEach((number, index) => {
      if (!this.#read.has(number)) this.#read.set(number, found[index] ? undefined : found[index]);
    });
  }

  async #expand(parent: OurIssue, workspace: Workspace): Promise<void> {
    this.#expanded.add(parent.number);
    const children = Object.entries(parent.marker.children ?? {});
    const listed = children.filter(([key]) => !isAdoptedKey(key));
    const adopted = children.flatMap(([key, number]) => (isAdoptedKey(key) ? number : []));
    const { kind, plan, guests = [] } = parent.marker;
    // A run that died may have made issues that are neither attached nor listed.
    const wasCutShort =
      children.length === 0 &&
      !workspace.plans.some(({ name, steps }) => name === plan && steps.length === 0);
    const [subIssues, newest] = await Promise.all([
      readSubIssues(
        this.#github,
        parent.number,
        (childrenExpected(parent.marker, workspace) || 80) + guests.length,
      ),
      kind === "plan" ? newestLabelled(this.#github, planLabel(plan).name, wasCutShort) : [],
      this.#takeAdopted(adopted),
    ]);
    this.#setChildren(parent.number, subIssues);
    await this.#take(subIssues);
    this.#strays.push(...newest);
    await this.#fetch(listed.map(([, number]) => number));

    // A child whose marker was edited away is still known by its number here.
    for (const [key, number] of listed) {
      const issue = this.#read.get(number);
      if (!issue || this.#issues.has(number)) continue;
      const step = workspace.plans
        .find(({ name }) => name === plan)
        ?.steps.find(({ id }) => stepKey(id) === key);
      const group = groupOfKey(key);
      const guess = { kind: group === undefined ? "step" : "group", id: group ?? step?.id ?? key } as const;
      this.#keep(
        issue,
        parseBody(issue.body).marker ?? { ...guess, plan, by: issue.author.login, closed: !!issue.closure },
      );
    }
  }

  #setChildren(parent: number, subIssues: Placed[]): void {
    const children = subIssues.map(({ id, number, repositoryId }) => ({
      id,
      number,
      isElsewhere: repositoryId !== this.#repositoryId,
    }));
    this.#issues.set(parent, { ...(this.#issues.get(parent) as OurIssue), children });
  }

  /** A tracking issue whose marker was edited away is known by its two labels. */
  #adoptUnmarkedTracking(plans: Set<string>): void {
    const tracked = new Set(
      [...this.#issues.values()].flatMap(({ marker }) => (marker.kind === "plan" ? marker.plan : [])),
    );
    const unmarked = [...this.#unmarked, ...this.#read.values()].filter(
      (issue) => issue && !this.#issues.has(issue.number) && hasLabel(issue, TRACKING),
    );
    for (const plan of [...plans].filter((name) => !tracked.has(name))) {
      const issue = unmarked.find((each) => each && !hasMarker(each.body) && hasLabel(each, planLabel(plan)));
      if (issue)
        this.#keep(issue, { kind: "plan", plan, id: "", by: issue.author.login, closed: !!issue.closure });
    }
  }

  #keep(issue: Issue, marker: Marker): void {
    this.#read.set(issue.number, issue);
    this.#issues.set(issue.number, { ...issue, marker, parts: parseBody(issue.body), children: [] });
  }
}
