import type { GitHub } from "../../github/client.ts";
import { readThread } from "../../github/threads.ts";
import type { Write } from "../../github/writes.ts";
import { markComment } from "../../render/marker.ts";
import type { Change, Note } from "../diff/issue.ts";
import type { Mirror } from "../diff/mirror.ts";
import { findOurComment } from "../observe/trust.ts";
import type { Writer } from "../write/writer.ts";
import { LabelStock } from "./labels.ts";
import { recordWrite } from "./record.ts";

/** Turns changes into queued writes, and keeps the mirror up to date with those that land. */
export class Outbox {
  readonly writer: Writer;
  readonly mirror: Mirror;
  readonly labels: LabelStock;
  readonly #github: GitHub;
  readonly #posted = new Set<Change>();

  constructor(github: GitHub, writer: Writer, mirror: Mirror) {
    this.#github = github;
    this.writer = writer;
    this.mirror = mirror;
    this.labels = new LabelStock(github, mirror);
  }

  /** A run that was cut short may have posted a note without recording it. Those found are not queued. */
  async lookForNotes(changes: Change[]): Promise<void> {
    const notes = changes.filter((change) => change.kind === "note");
    const found = await Promise.all(notes.map((note) => this.#isPosted(note)));
    for (const note of notes.filter((_, index) => found[index])) this.#posted.add(note);
  }

  queue(changes: Change[]): void {
    for (const write of changes.flatMap((change) => this.#writesFor(change)))
      this.writer.add(write, () => recordWrite(this.mirror, write));
  }

  #writesFor(change: Change): Write[] {
    if (change.kind === "add-labels") {
      const labels = this.labels.get(change.specs);
      const sets =
        this.writer.labelsSingly || labels.length === 0 ? labels.map((label) => [label]) : [labels];
      return sets.map((set) => ({ kind: "label", issue: change.issue, labels: set }));
    }
    if (change.kind !== "note") return [change];
    const body = markComment(
      { key: `${change.topic}-${change.version}`, by: this.mirror.viewer },
      change.content,
    );
    return this.#posted.has(change) ? [] : [{ kind: "comment", issue: change.issue, body }];
  }

  async #isPosted({ issue, topic, version }: Note): Promise<boolean> {
    // A dry run's issues have no thread.
    if (issue.number <= 0) return false;
    const thread = await readThread(this.#github, issue.number, this.#github.now());
    const newestFirst = thread?.comments.toReversed() ?? [];
    const latest = await findOurComment(this.#github, newestFirst, (key) => key.startsWith(`${topic}-`));
    return latest?.key === `${topic}-${version}`;
  }
}
