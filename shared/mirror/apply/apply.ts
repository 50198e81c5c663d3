import type { GitHub } from "../../github/client.ts";
import { type LabelSpec, planLabel, TRACKING } from "../../render/labels.ts";
import { diffLeftovers, diffNodes, diffNotices, missingNodes, mostUsefulFirst } from "../diff/diff.ts";
import { type Change, diffIssue } from "../diff/issue.ts";
import { diffLinks, diffOrder, diffParents, diffStaleLinks } from "../diff/links.ts";
import type { Mirror } from "../diff/mirror.ts";
import type { Node } from "../diff/tree.ts";
import { wantedLabels } from "../diff/wanted.ts";
import { bulkPace, LEAST_USEFUL } from "../write/limits.ts";
import { OutOfRoom, type Writer } from "../write/writer.ts";
import { createIssues, createNotice } from "./create.ts";
import { deleteSpentLabels } from "./labels.ts";
import { Outbox } from "./outbox.ts";

/** A pass that writes this much leaves the count in the tracking issue, even if nothing else there has changed. */
const WORTH_RECORDING = 10;

/** Brings the issues in line with the plans. Only the holder of the lease may use it. */
export class Applier {
  readonly #github: GitHub;
  readonly #writer: Writer;
  readonly #mirror: Mirror;
  readonly #outbox: Outbox;

  constructor(github: GitHub, writer: Writer, mirror: Mirror) {
    this.#github = github;
    this.#writer = writer;
    this.#mirror = mirror;
    this.#outbox = new Outbox(github, writer, mirror);
  }

  /** Queues or sends all but the summing up and the steps to be left alone. Returns whether there was room for it all. */
  async apply(leftAlone: Set<Node>): Promise<boolean> {
    const { nodes } = this.#mirror;
    const steps = mostUsefulFirst(nodes.filter((node) => node.kind === "step" && !leftAlone.has(node)));
    try {
      await this.#update(steps);
      await this.#create(steps);
      await this.#arrange(steps);
      await this.#writer.flushUnlessShort();
      return true;
    } catch (thrown) {
      if (thrown instanceof OutOfRoom) return false;
      throw thrown;
    }
  }

  /** Queues the tracking issues' updates, which come last because they tell of the rest. `more` writes will follow. */
  async sumUp(more: number): Promise<void> {
    const [mirror, writer] = [this.#mirror, this.#writer];
    const coming = writer.queued + mirror.roots.length + more;
    const changes = mirror.roots.flatMap((root, index) => {
      const { issue } = root;
      const mustRecord = index === 0 && writer.count + coming >= WORTH_RECORDING;
      if (!issue || (!mustRecord && diffIssue(mirror, root, issue).length === 0)) return [];
      return diffIssue(mirror, root, issue, writer.spending(coming, issue.marker.spent));
    });
    await this.#outbox.lookForNotes(changes);
    this.#outbox.queue(changes);
  }

  /** The issues that there are. In this order, a run that dies at any point leaves nothing that the next cannot find. */
  async #update(steps: Node[]): Promise<void> {
    const [mirror, outbox] = [this.#mirror, this.#outbox];
    const renamedOrRestored = mirror.roots.filter(
      ({ issue, plan }) => issue && (issue.marker.plan !== plan.name || issue.marker.retired),
    );
    const unlinks = diffStaleLinks(mirror);
    const retirements = diffLeftovers(mirror);
    const updates = [
      ...unlinks,
      ...diffNotices(mirror),
      ...diffNodes(mirror, [...renamedOrRestored, ...steps]),
      ...retirements,
    ];
    const newNotices = mirror.notices.filter(({ issue }) => !issue);
    const neededNow = [
      ...this.#labelsOf(mirror.nodes.filter(({ kind }) => kind !== "step")),
      ...newNotices.flatMap(({ plan }) => [planLabel(plan), TRACKING]),
      ...labelsIn(updates),
    ];
    const needed = [...neededNow, ...this.#labelsOf(missingNodes(mirror))];
    const [changes] = await Promise.all([
      deleteSpentLabels(this.#github, mirror, updates, needed),
      outbox.labels.lookUp(needed),
      outbox.lookForNotes(updates),
    ]);

    await outbox.labels.make(neededNow, this.#writer);
    const newRoots = mirror.roots.filter(({ issue }) => !issue);
    await createIssues(outbox, newRoots);
    for (const notice of newNotices) createNotice(outbox, notice);
    outbox.queue(changes);
    // Later diffs go by what these leave.
    if (unlinks.length + retirements.length + renamedOrRestored.length > 0) await this.#writer.flush();
  }

  /** In plan order if the hour's budget covers it all, since any other order costs a move for each issue. */
  async #create(steps: Node[]): Promise<void> {
    const [mirror, writer, outbox] = [this.#mirror, this.#writer, this.#outbox];
    const missing = missingNodes(mirror);
    if (missing.length === 0) return;
    await this.#slowDownFor(missing);
    const [leaves, groups] = [ofKind(missing, "step"), ofKind(missing, "group")];
    await outbox.labels.make(this.#labelsOf(missing), writer);
    await createIssues(outbox, writer.roomThisHour >= leaves.length * 2 ? leaves : mostUsefulFirst(leaves));
    await createIssues(outbox, groups);
    // Bodies give the numbers of dependencies that GitHub does not link, and some are known only now.
    await writer.flush();
    outbox.queue(diffNodes(mirror, steps).filter(({ kind }) => kind === "update"));
  }

  async #arrange(steps: Node[]): Promise<void> {
    const [mirror, outbox] = [this.#mirror, this.#outbox];
    const [links, moves] = [diffLinks(mirror, steps), diffParents(mirror)];
    await this.#slowDownFor([...links, ...moves]);
    outbox.queue([...links, ...moves]);
    if (moves.length > 0) await this.#writer.flush();
    outbox.queue(diffNodes(mirror, ofKind(mirror.nodes, "group")));
    const order = diffOrder(mirror);
    await this.#slowDownFor(order);
    outbox.queue(order);
  }

  /** What a command has changed goes out at the full pace, but a backlog behind it does not. */
  async #slowDownFor(backlog: unknown[]): Promise<void> {
    const pace = bulkPace(this.#mirror.site.workspace.settings);
    if (backlog.length <= LEAST_USEFUL || this.#writer.pace.writesPerHour <= pace.writesPerHour) return;
    await this.#writer.flush();
    this.#writer.pace = pace;
  }

  #labelsOf(nodes: Node[]): LabelSpec[] {
    return nodes.flatMap((node) => wantedLabels(this.#mirror.site.workspace.files, node));
  }
}

const ofKind = (nodes: Node[], kind: Node["kind"]): Node[] => nodes.filter((node) => node.kind === kind);

const labelsIn = (changes: Change[]): LabelSpec[] =>
  changes.flatMap((change) => (change.kind === "add-labels" ? change.specs : []));
