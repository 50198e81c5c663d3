import { deepStrictEqual, ok } from "node:assert";
import { markerOf } from "./marker.ts";

/** Twelve chains, each with a done step and then a ready one, so that the ready steps lie far apart. */
function scattered(size, fields = (_index) => ({})) {
  const length = Math.max(2, Math.floor(size / 12));
  return Array.from({ length: size }, (_, index) => ({
    id: `s${index}`,
    name: `Build s${index}`,
    status: index % length === 0 ? "done" : "pending",
    deps: index % length > 0 ? [`s${index - 1}`] : [],
    ...fields(index),
  }));
}

/** Towers of steps, each the parent of the next. The top of a tower is ready only in twelve of them. */
function towers(size, height) {
  const apart = Math.max(1, Math.floor(size / height / 12));
  return Array.from({ length: size }, (_, index) => {
    const [tower, level] = [Math.floor(index / height), index % height];
    return {
      id: `s${index}`,
      name: `Build s${index}`,
      ...(level > 0
        ? { parent: `s${index - 1}` }
        : { deps: tower % apart > 0 ? [`s${index - height}`] : [] }),
    };
  });
}

/** Plans of any size in which the steps that can be worked on are hard to get to. */
export const SHAPES = {
  flat: (size) => scattered(size),
  phased: (size) => scattered(size, (index) => ({ phase: `Phase ${Math.floor(index / 10)}` })),
  nested: (size) => towers(size, 3),
  "deeply nested": (size) => towers(size, 5),
};

/** The ids of the open steps that have no children, and that wait on nothing, nor does any step above them. */
function readyAmong(steps) {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const parents = new Set(steps.map(({ parent }) => parent));
  const isFree = ({ deps = [], parent }) =>
    deps.every((id) => byId.get(id).status === "done") && (!parent || isFree(byId.get(parent)));
  return steps.flatMap((step) =>
    step.status !== "done" && !parents.has(step.id) && isFree(step) ? step.id : [],
  );
}

/**
 * Runs the beginning of a first mirror, and checks that the tracking issue then gives the numbers of the first ten
 * ready steps, which have their labels. Returns when the tracking issue was last written.
 */
export async function secondsToUsable(github, steps, begin) {
  const started = github.clock.now();
  await begin();
  const { body } = github.repo.issue(1);
  const ready = readyAmong(steps);
  const next = body.split(/^#+ Next\n/m)[1].split(/^#+ /m)[0];
  // A short plan's table has them all, and its "Next" only five.
  const lines = steps.length > 100 ? next.trim().split("\n").slice(0, 10) : body.match(/^\|.* ready.*$/gim);
  const issues = lines.flatMap(
    (line) => line.match(/#\d+/)?.map((ref) => github.repo.issue(Number(ref.slice(1)))) ?? [],
  );
  ok(issues.length >= Math.min(10, ready.length), `Only ${issues.length} ready steps have numbers.\n${next}`);
  for (const { body, labels } of issues)
    ok(ready.includes(markerOf(body).id) && labels.includes("project:ready") && labels.includes("plan:shop"));
  deepStrictEqual(github.brokenLimits, []);
  return (
    (github.writes.findLast(({ name, issue }) => name === "updateIssue" && issue === 1).at - started) / 1000
  );
}

/** Comments on the tracking issue, hands the event to a host, and waits for the reply. */
export async function secondsToReply(github, text, hear) {
  const started = github.clock.now();
  const { nodeId } = github.repo.as("write-maintainer").comment(1, text);
  hear(github.webhooks.last("issue_comment"));
  const replies = () => github.repo.issue(1).comments.filter(({ body }) => markerOf(body)?.key === nodeId);
  while (replies().length === 0) {
    ok(github.clock.now() < started + 300_000, `${text} was never answered.`);
    await github.clock.sleep(100);
  }
  return (github.clock.now() - started) / 1000;
}
