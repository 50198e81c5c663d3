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

export const waitsOn = (step, steps) =>
  (step.deps ?? []).filter((id) => steps.find((other) => other.id === id).status !== "done");

export const dependsOn = (step, id, steps) =>
  step.id === id ||
  (step.deps ?? []).some((dep) =>
    dependsOn(
      steps.find((other) => other.id === dep),
      id,
      steps,
    ),
  );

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
