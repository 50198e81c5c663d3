import { parse, stringify } from "yaml";

const FOLDER = ".claude/projects/";
export const FLAW = "flaw: [\n";

export const pathOf = ({ name, archived }) => `${FOLDER}${archived ? "archive/" : ""}${name}.yaml`;
export const textOf = ({ content }) => stringify(content);

/** It is never renamed, archived or made invalid, and comes last. */
export const SECOND_PLAN = "api";

/** The repository's plans, read with none of the product's code. */
export const readPlans = (repo, ref?) =>
  repo
    .paths(ref)
    .filter((path) => path.startsWith(FOLDER))
    .map((path) => readPlan(repo, path, ref))
    .sort((a, b) => Number(a.name === SECOND_PLAN) - Number(b.name === SECOND_PLAN));

function readPlan(repo, path, ref) {
  const text = repo.file(path, ref);
  const content = parse(text.replace(FLAW, ""));
  return {
    name: /([^/]+)\.yaml$/.exec(path)[1],
    archived: path.includes("/archive/"),
    invalid: text.includes(FLAW),
    content,
    steps: content.steps,
  };
}

export const isClosed = ({ status }) => status === "done" || status === "canceled";

const find = (steps, id) => steps.find((step) => step.id === id);
export const childrenOf = (parent, steps) => steps.filter((step) => step.parent === parent?.id);

/** A step and those above it. */
export const lineage = (step, steps) => (step ? [step, ...lineage(find(steps, step.parent), steps)] : []);

/** The steps, each with the cancellation or deferral that it shares with its parent. */
export function withInherited(steps) {
  const statusOf = (step) => {
    const above = step.parent && !isClosed(step) && statusOf(find(steps, step.parent));
    return above === "canceled" || above === "deferred" ? above : step.status;
  };
  return steps.map((step) => ({ ...step, status: statusOf(step) }));
}

export const waitsOn = (step, steps) => (step.deps ?? []).filter((id) => find(steps, id).status !== "done");

export function isBlocked(step, steps) {
  const above = lineage(step, steps);
  const open = above.slice(0, [...above, { status: "done" }].findIndex(isClosed));
  // A parent may depend on the steps below it, which do not wait on each other for that.
  const handsDown = (parent) =>
    waitsOn(parent, steps).some((id) => parent === step || !lineage(find(steps, id), steps).includes(parent));
  return open.some(handsDown) || !childrenOf(step, steps).every(isClosed);
}

/** Whether no step has to wait for itself. */
export function isAcyclic(steps) {
  const awaited = (step) => [
    ...lineage(step, steps).flatMap(({ deps = [] }) => deps.map((id) => find(steps, id))),
    ...childrenOf(step, steps),
  ];
  const cleared = new Set();
  const isClear = (step, path) =>
    cleared.has(step) ||
    (!path.includes(step) &&
      awaited(step).every((next) => isClear(next, [...path, step])) &&
      cleared.add(step));
  return steps.every((step) => isClear(step, []));
}

/** People and commands sign what they write with a token such as `T12x`, by which it is followed. */
export function countTokens(repo, ref) {
  const counts = new Map();
  for (const path of repo.paths(ref).filter((each) => each.startsWith(FOLDER))) {
    // A session repeats its step's name.
    const text = repo.file(path, ref).replace(/summary: \W?Step T\d+x/g, "");
    for (const token of text.match(/T\d+x/g) ?? []) counts.set(token, (counts.get(token) ?? 0) + 1);
  }
  return counts;
}
