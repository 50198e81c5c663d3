import { getNamedType, isLeafType } from "graphql";
import { expect, test } from "vitest";
import { setUp } from "./client.ts";
import { types } from "./graphql/fields.ts";
import { schemaFor } from "./graphql/schema.ts";

const required = {
  name: '"bug"',
  number: 1,
  path: '"README.md"',
  headRef: '"topic"',
  qualifiedName: '"main"',
  refPrefix: '"refs/heads/"',
};

const argumentsOf = {
  "Repository.pullRequest": ["number: 3"],
  "Repository.object": ['expression: "main"'],
  "Issue.timelineItems": ["itemTypes: CLOSED_EVENT"],
  "PullRequest.timelineItems": ["itemTypes: CLOSED_EVENT"],
};

/** Every field of this type that has a resolver, with the arguments that it needs. */
function everyField(typeName) {
  const fields = schemaFor({ subIssues: true, dependencies: true }).getType(typeName).getFields();
  return Object.values(fields)
    .filter(({ name }) => name in types[typeName])
    .map(({ name, args, type }) => {
      const isConnection = args.some((argument) => argument.name === "first");
      const given = [
        ...(isConnection ? ["first: 5"] : []),
        ...(argumentsOf[`${typeName}.${name}`] ??
          args
            .filter((arg) => String(arg.type).endsWith("!"))
            .map((arg) => `${arg.name}: ${required[arg.name]}`)),
      ];
      const selection = isConnection
        ? "{ totalCount edges { cursor node { __typename } } }"
        : "{ __typename }";
      return `${name}${given.length > 0 ? `(${given})` : ""} ${isLeafType(getNamedType(type)) ? "" : selection}`;
    })
    .join(" ");
}

const events = (kind) => `issue(number: 1) { timelineItems(first: 1, itemTypes: ${kind}) { nodes { $ } } }`;
const suites = (fields) =>
  `object(expression: "topic") { ... on Commit { checkSuites(first: 1) { nodes { ${fields} } } } }`;

test.each([
  ["Repository", "$"],
  ["Organization", "owner { $ }"],
  ["User", "issue(number: 1) { author { $ } }"],
  ["Bot", "issue(number: 2) { author { $ } }"],
  ["Label", 'label(name: "bug") { $ }'],
  ["Issue", "issue(number: 1) { $ }"],
  ["PullRequest", "pullRequest(number: 3) { $ }"],
  ["IssueComment", "issue(number: 1) { comments(first: 1) { nodes { $ } } }"],
  ["Reaction", "issue(number: 1) { comments(first: 1) { nodes { reactions(first: 1) { nodes { $ } } } } }"],
  ["ClosedEvent", events("CLOSED_EVENT")],
  ["ReopenedEvent", events("REOPENED_EVENT")],
  ["Ref", 'ref(qualifiedName: "topic") { $ }'],
  ["Commit", 'object(expression: "topic") { $ }'],
  ["CheckSuite", suites("$")],
  ["CheckRun", suites("checkRuns(first: 1) { nodes { $ } }")],
  ["Tree", 'object(expression: "topic:") { $ }'],
  ["TreeEntry", 'object(expression: "topic:") { ... on Tree { entries { $ } } }'],
  ["Blob", 'object(expression: "topic:README.md") { $ }'],
])("every implemented field of %s satisfies the schema", async (type, path) => {
  const { github, repo, maintainer, read } = setUp();
  maintainer.openIssue({ title: "plan", labels: ["bug"] });
  repo.as("actions").openIssue({ title: "step", parent: 1 });
  maintainer.block(1, 2);
  maintainer.assign(1, "maintainer");
  maintainer.react(maintainer.comment(1, "hello"), "eyes");
  maintainer.push({ x: "1" }, { branch: "topic" });
  maintainer.merge(maintainer.openPull({ head: "topic", body: "Closes #1" }).number);
  maintainer.reopen(1);
  await github.fetch(`${github.url}/repos/acme/shop/check-runs`, {
    method: "POST",
    headers: { authorization: "Bearer actions", "content-type": "application/json" },
    body: JSON.stringify({ name: "build", head_sha: repo.head("topic"), conclusion: "success" }),
  });

  const reply = await read(path.replace("$", `... on ${type} { reached: __typename ${everyField(type)} }`));

  expect(JSON.stringify(reply)).toContain(`"reached":"${type}"`);
});

test("the remaining mutations change what they name", async () => {
  const { repo, maintainer, mutate, read } = setUp();
  const issue = maintainer.openIssue({ title: "a", labels: ["old", "gone"] });
  const [old, gone] = repo.labels().map(({ nodeId }) => nodeId);
  const { author } = (await read("issue(number: 1) { author { ... on User { id } } }")).issue;
  await mutate("createRef", { repositoryId: repo.nodeId, name: "refs/heads/topic", oid: repo.head() });
  maintainer.push({ x: "" }, { branch: "topic" });
  const pull = maintainer.openPull({ head: "topic" });

  await mutate("updateLabel", { id: old, name: "new" });
  await mutate("removeLabelsFromLabelable", { labelableId: issue.nodeId, labelIds: [gone] });
  await mutate("addAssigneesToAssignable", { assignableId: issue.nodeId, assigneeIds: [author.id] });
  const { commentEdge } = await mutate(
    "addComment",
    { subjectId: issue.nodeId, body: "x" },
    "commentEdge { node { id } }",
  );
  await mutate("deleteIssueComment", { id: commentEdge.node.id });
  await mutate("updatePullRequest", { pullRequestId: pull.nodeId, title: "renamed" });
  await mutate("closePullRequest", { pullRequestId: pull.nodeId });

  expect(await mutate("deleteIssue", { issueId: issue.nodeId })).toMatchObject({ type: "FORBIDDEN" });
  expect(repo.issue(1)).toMatchObject({ labels: ["new"], assignees: ["maintainer"], comments: [] });
  expect(repo.issue(2)).toMatchObject({ title: "renamed", state: "closed" });
});
