import { planLabel, TRACKING } from "../../render/labels.ts";
import { issueTitle } from "../../render/step-issue.ts";
import { diffNodes } from "../diff/diff.ts";
import { newIssue, newNotice } from "../diff/issue.ts";
import type { Notice } from "../diff/match-plans.ts";
import { MAX_SUB_ISSUES, type Node } from "../diff/tree.ts";
import { wantedLabels } from "../diff/wanted.ts";
import type { Outbox } from "./outbox.ts";
import { recordCreation } from "./record.ts";

const CREATED_TOGETHER = 5;

/** Makes the issues in the order given, each after its parent, and queues what a new issue cannot be made with. */
export async function createIssues(outbox: Outbox, nodes: Node[]): Promise<void> {
  for (let next = 0; next < nodes.length; next += CREATED_TOGETHER) {
    const some = nodes.slice(next, next + CREATED_TOGETHER);
    await createWithParents(outbox, some);
    const steps = some.filter(({ kind }) => kind === "step");
    outbox.queue(diffNodes(outbox.mirror, steps));
  }
}

async function createWithParents(outbox: Outbox, wanted: Node[]): Promise<void> {
  const parents = new Set(wanted.flatMap(({ parent }) => (parent && !parent.issue ? parent : [])));
  if (parents.size > 0) await createWithParents(outbox, [...parents]);

  const { mirror, writer, labels } = outbox;
  const nodes = wanted.filter(({ issue }) => !issue);
  for (const [index, node] of nodes.entries()) {
    const { title, body, marker } = newIssue(mirror, node);
    const above = mirror.features.subIssues ? node.parent?.issue : undefined;
    const siblings = nodes.slice(0, index).filter(({ parent }) => parent === node.parent).length;
    const write = {
      kind: "create",
      title,
      body,
      labels: writer.labelsSingly ? [] : labels.get(wantedLabels(mirror.site.workspace.files, node)),
      parent: above && above.children.length + siblings < MAX_SUB_ISSUES ? above : undefined,
    } as const;
    writer.add(write, (made) => {
      node.issue = recordCreation(mirror, write, marker, made);
    });
  }
  // A refused create may have left an issue behind, so nothing more is made without a fresh look.
  await writer.flush({ insistingOn: "create" });
}

/** Queues the tracking issue of a plan that has been invalid from the start. */
export function createNotice({ mirror, writer, labels }: Outbox, notice: Notice): void {
  writer.add({
    kind: "create",
    title: issueTitle(notice.plan),
    body: newNotice(mirror, notice),
    labels: labels.get([planLabel(notice.plan), TRACKING]),
    parent: undefined,
  });
}
