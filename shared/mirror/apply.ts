import type { GitHub } from "../github/client.ts";
import { readThread } from "../github/threads.ts";
import { type LabelSpec, planLabel, TRACKING } from "../render/labels.ts";
import { markComment } from "../render/marker.ts";
import { issueTitle } from "../render/step-issue.ts";
import { diffLeftovers, diffNodes, diffNotices, missingNodes, mostUsefulFirst } from "./diff.ts";
import { type Change, diffIssue, newIssue, newNotice } from "./diff-issue.ts";
import { diffLinks, diffOrder, diffParents } from "./diff-structure.ts";
import { deleteSpentLabels, LabelStock } from "./label-stock.ts";
import type { Mirror } from "./mirror.ts";
import { recordCreation, recordWrite } from "./record.ts";
import { MAX_SUB_ISSUES, type Node } from "./tree.ts";
import { findOurComment } from "./trust.ts";
import { wantedLabels } from "./wanted.ts";
import type { Writer } from "./writer.ts";

const CREATED_TOGETHER = 10;
/** A pass that writes this much leaves the count in the tracking issue, even if nothing else there has changed. */
const WORTH_RECORDING = 10;

/** Brings the issues in line with the plans. Only the holder of the lease may use it. */
export class Applier {
  readonly #github: GitHub;
  readonly #writer: Writer;
  readonly #mirror: Mirror;
  readonly #labels: LabelStock;
  readonly #posted = new Set<Change>();

  constructor(github: GitHub, writer: Writer, mirror: Mirror) {
    this.#github = github;
    this.#writer = writer;
    this.#mirror = mirror;
    this.#labels = new LabelStock(github, mirror);
  }

  /**
   * Queues or sends all but the tracking issues' own updates, and throws `OutOfRoom` if it must stop.
   * `untouched` are issues that a person has closed or reopened, which nobody has answered for yet.
   */
  async apply(untouched: Set<Node>): Promise<void> {
    const [mirror, writer] = [this.#mirror, this.#writer];
    const steps = mostUsefulFirst(
      mirror.nodes.filter((node) => node.kind === "step" && !untouched.has(node)),
    );
    const groups = mirror.nodes.filter(({ kind }) => kind === "group");
    const missing = missingNodes(mirror);
    const newNotices = mirror.notices.filter(({ issue }) => !issue);
    const retirements = diffLeftovers(mirror);
    const updates = [...diffNotices(mirror), ...diffNodes(mirror, steps), ...retirements];

    const parentLabels = [...mirror.roots, ...groups].flatMap((node) => this.#labelsOf(node));
    const firstLabels = [
      ...parentLabels,
      ...newNotices.flatMap(({ plan }) => [planLabel(plan), TRACKING]),
      ...labelsIn(updates),
    ];
    const newLabels = missing.flatMap((node) => this.#labelsOf(node));
    const [changes] = await Promise.all([
      deleteSpentLabels(this.#github, mirror, updates, [...firstLabels, ...newLabels]),
      this.#labels.lookUp([...firstLabels, ...newLabels]),
      this.#lookForNotes(updates),
    ]);

    await this.#labels.make(firstLabels, writer);
    await this.#create(missing.filter(({ kind }) => kind === "plan"));
    for (const notice of newNotices) {
      const labels = this.#labels.get([planLabel(notice.plan), TRACKING]);
      writer.add({
        kind: "create",
        title: issueTitle(notice.plan),
        body: newNotice(mirror, notice),
        labels,
        parent: undefined,
      });
    }
    this.#queue(changes);
    if (retirements.length > 0 || missing.length > 0 || changes.some(({ kind }) => kind === "unlink"))
      await writer.flush();

    if (missing.length > 0) {
      await this.#labels.make(newLabels, writer);
      await this.#createBelow(missing);
      // Bodies give the numbers of dependencies that GitHub does not link, and some are known only now.
      await writer.flush();
      this.#queue(diffNodes(mirror, steps).filter(({ kind }) => kind === "update"));
    }
    this.#queue(diffLinks(mirror, steps));
    const moves = diffParents(mirror);
    this.#queue(moves);
    if (moves.length > 0) await writer.flush();
    this.#queue([...diffNodes(mirror, groups), ...diffOrder(mirror)]);
  }

  /** Queues the tracking issues' updates, which come last because they sum up the rest. `more` writes will follow. */
  async finish(more: number): Promise<void> {
    const [mirror, writer] = [this.#mirror, this.#writer];
    const total = writer.queued + more + mirror.roots.length;
    for (const [index, root] of mirror.roots.entries()) {
      if (!root.issue) continue;
      const due = diffIssue(mirror, root, root.issue);
      if (due.length === 0 && (index > 0 || writer.count + total < WORTH_RECORDING)) continue;
      const now = this.#github.now();
      const own = writer.foresee(total);
      const bursts = [
        ...this.#github.budget
          .recent(now)
          .filter(([start]) => start !== own[0])
          .slice(-60),
        own,
      ];
      const changes = diffIssue(mirror, root, root.issue, { [mirror.viewer]: bursts });
      await this.#lookForNotes(changes);
      this.#queue(changes);
    }
  }

  /** In plan order if the hour's budget covers it all, since any other order costs a move for each issue. */
  async #createBelow(missing: Node[]): Promise<void> {
    const steps = missing.filter(({ kind }) => kind === "step");
    const affordable =
      this.#github.budget.leftThisHour(this.#github.now(), this.#writer.pace) >= steps.length * 2;
    const ordered = affordable ? steps : mostUsefulFirst(steps);
    for (let next = 0; next < ordered.length; next += CREATED_TOGETHER) {
      const some = ordered.slice(next, next + CREATED_TOGETHER);
      await this.#createWithParents(some);
      this.#queue(diffNodes(this.#mirror, some));
    }
    await this.#createWithParents(missing.filter(({ issue }) => !issue));
  }

  async #createWithParents(nodes: Node[]): Promise<void> {
    const parents = new Set(nodes.flatMap(({ parent }) => (parent && !parent.issue ? parent : [])));
    if (parents.size > 0) await this.#createWithParents([...parents]);
    await this.#create(nodes.filter(({ issue }) => !issue));
  }

  async #create(nodes: Node[]): Promise<void> {
    if (nodes.length === 0) return;
    const mirror = this.#mirror;
    for (const [index, node] of nodes.entries()) {
      const { title, body, marker } = newIssue(mirror, node);
      const above = node.parent?.issue;
      const siblings = nodes.slice(0, index).filter(({ parent }) => parent === node.parent).length;
      const parent =
        mirror.features.subIssues && above && above.children.length + siblings < MAX_SUB_ISSUES
          ? above
          : undefined;
      const write = {
        kind: "create",
        title,
        body,
        labels: this.#labels.get(this.#labelsOf(node)),
        parent,
      } as const;
      this.#writer.add(write, (made) => {
        node.issue = recordCreation(mirror, write, marker, made);
      });
    }
    await this.#writer.flush();
    // A refused create may have left an issue behind, so nothing more is made without a fresh look.
    const refusal = this.#writer.refusals.find(({ write }) => write.kind === "create");
    if (refusal) throw refusal.error;
  }

  /** A run that was cut short may have posted a note without recording it. */
  async #lookForNotes(changes: Change[]): Promise<void> {
    const notes = changes.filter((change) => change.kind === "note");
    await Promise.all(
      notes.map(async (note) => {
        const thread =
          note.issue.number > 0
            ? await readThread(this.#github, note.issue.number, this.#github.now())
            : undefined;
        if (await findOurComment(this.#github, thread?.comments ?? [], note.key)) this.#posted.add(note);
      }),
    );
  }

  #labelsOf(node: Node): LabelSpec[] {
    return wantedLabels(this.#mirror.site.workspace.files, node);
  }

  #queue(changes: Change[]): void {
    for (const change of changes.filter((each) => !this.#posted.has(each))) {
      const write =
        change.kind === "note"
          ? ({
              kind: "comment",
              issue: change.issue,
              body: markComment({ key: change.key, by: this.#mirror.viewer }, change.content),
            } as const)
          : change.kind === "add-labels"
            ? ({ kind: "label", issue: change.issue, labels: this.#labels.get(change.specs) } as const)
            : change;
      if (write.kind !== "label" || write.labels.length > 0)
        this.#writer.add(write, () => recordWrite(this.#mirror, write));
    }
  }
}

const labelsIn = (changes: Change[]): LabelSpec[] =>
  changes.flatMap((change) => (change.kind === "add-labels" ? change.specs : []));
