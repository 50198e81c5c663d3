import { type GitHub, literal, type Nodes, nodesOf, PAGE_INFO, type Page } from "./client.ts";

/** An open issue, with what a plan can take from it. */
export interface OpenIssue {
  number: number;
  title: string;
  locked: boolean;
  labels: string[];
  /** If that is in the same repository. */
  parent: number | undefined;
  /** Its open blockers, as `#12` or `owner/name#12`. */
  blockers: string[];
}

interface Linked {
  number: number;
  state: string;
  repository: { nameWithOwner: string };
}

interface Raw extends Linked, Pick<OpenIssue, "title" | "locked"> {
  labels: { nodes: { name: string }[] };
  parent?: Linked | null;
  subIssuesSummary?: { total: number };
  blockedBy?: Nodes<Linked>;
}

const LINKED = "number state repository { nameWithOwner }";
const OPEN_ONES = "states: OPEN, orderBy: { field: CREATED_AT, direction: ASC }";

const repoOf = ({ repository }: Linked): string => repository.nameWithOwner;

const toOpenIssue = (raw: Raw): OpenIssue => ({
  number: raw.number,
  title: raw.title,
  locked: raw.locked,
  labels: nodesOf(raw.labels).map(({ name }) => name),
  parent: raw.parent && repoOf(raw.parent) === repoOf(raw) ? raw.parent.number : undefined,
  blockers: nodesOf(raw.blockedBy)
    .filter(({ state }) => state === "OPEN")
    .sort((a, b) => a.number - b.number)
    .map((blocker) => `${repoOf(blocker) === repoOf(raw) ? "" : repoOf(blocker)}#${blocker.number}`),
});

/** Reads the list of issues that `owner`, a field of the repository, has under the name `list`. */
function listOf(github: GitHub, owner: string, list: string, filter = ""): Promise<Raw[]> {
  const { subIssues, dependencies } = github.features;
  const fields = `${LINKED} title locked labels(first: 100) { nodes { name } }
    ${subIssues ? `parent { ${LINKED} } subIssuesSummary { total }` : ""}
    ${dependencies ? `blockedBy(first: 50) { nodes { ${LINKED} } }` : ""}`;
  return github.readAll(async (after) => {
    const page = `${list}(first: ${github.pageSize(100)}, ${after}, ${filter}) { ${PAGE_INFO} nodes { ${fields} } }`;
    return (await github.read<Record<string, Page<Raw>> | null>(`${owner} { ${page} }`, 50))?.[list];
  });
}

export const openWithLabel = async (github: GitHub, name: string): Promise<OpenIssue[]> =>
  (await listOf(github, `label(name: ${literal(name)})`, "issues", OPEN_ONES)).map(toOpenIssue);

export async function openInMilestone(github: GitHub, title: string): Promise<OpenIssue[]> {
  const all = await github.readAll((after) =>
    github.read<Page<{ number: number; title: string }>>(
      `milestones(first: 100, ${after}) { ${PAGE_INFO} nodes { number title } }`,
    ),
  );
  const found = all.find((each) => each.title.toLowerCase() === title.toLowerCase());
  const issues = found && (await listOf(github, `milestone(number: ${found.number})`, "issues", OPEN_ONES));
  return issues?.map(toOpenIssue) ?? [];
}

/** The open sub-issues in this repository, at any depth, each before its own. */
export async function openBelow(github: GitHub, parent: number): Promise<OpenIssue[]> {
  if (!github.features.subIssues) return [];
  const children = await listOf(github, `issue(number: ${parent})`, "subIssues");
  const families = children.map(async (raw) => {
    const issue = toOpenIssue(raw);
    if (issue.parent === undefined) return [];
    const below = raw.subIssuesSummary?.total ? await openBelow(github, raw.number) : [];
    return raw.state === "OPEN" ? [issue, ...below] : below;
  });
  return (await Promise.all(families)).flat();
}
