import { type GitHub, literal, type Nodes, nodesOf, PAGE_INFO, type Page } from "./client.ts";

export interface Label {
  id: string;
  name: string;
  description: string | null;
}

export const LABEL = "id name description";

export type DatedLabel = Label & { createdAt: string | null };

export const readLabel = (github: GitHub, name: string): Promise<DatedLabel | null> =>
  github.read(`label(name: ${literal(name)}) { ${LABEL} createdAt }`, 0.5);

export const listLabels = (github: GitHub): Promise<Label[]> =>
  github.readAll((after) =>
    github.read<Page<Label>>(`labels(first: 100, ${after}) { ${PAGE_INFO} nodes { ${LABEL} } }`),
  );

export async function listLabelNames(github: GitHub, prefix: string): Promise<string[]> {
  const labels = await github.read<Nodes<{ name: string }> | null>(
    `labels(query: ${literal(prefix)}, first: 20) { nodes { name } }`,
  );
  return nodesOf(labels)
    .map(({ name }) => name)
    .filter((name) => name.startsWith(prefix));
}

/** The newest labels that start with `prefix`, and whether some open issue carries each. */
export async function listNewestLabels(
  github: GitHub,
  prefix: string,
): Promise<(DatedLabel & { isInUse: boolean })[]> {
  const labels = await github.read<Nodes<DatedLabel & { issues: { totalCount: number } }> | null>(
    `labels(query: ${literal(prefix)}, first: 50, orderBy: { field: CREATED_AT, direction: DESC }) { nodes { ${LABEL} createdAt issues(states: OPEN, first: 1) { totalCount } } }`,
  );
  return nodesOf(labels)
    .filter(({ name }) => name.startsWith(prefix))
    .map(({ issues, ...label }) => ({ ...label, isInUse: issues.totalCount > 0 }));
}

/** How many issues and pull requests carry a label. */
export async function countCarriers(github: GitHub, name: string): Promise<number> {
  type Counts = Record<"issues" | "pullRequests", { totalCount: number }> | null;
  const label = await github.read<Counts>(
    `label(name: ${literal(name)}) { issues(first: 1) { totalCount } pullRequests(first: 1) { totalCount } }`,
  );
  return label ? label.issues.totalCount + label.pullRequests.totalCount : 0;
}
