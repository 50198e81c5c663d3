import { expect, test } from "vitest";
import { client, setUp, shop } from "./client.ts";

const NONE = "0".repeat(40);

const provenance = async (read, revision) =>
  (
    await read(`object(expression: "${revision}") { ... on Commit {
      author { user { login } } committer { name } signature { isValid wasSignedByGitHub } } }`)
  ).object;

test("GitHub signs what createCommitOnBranch makes; a push can name the same author, but is unsigned", async () => {
  const { repo, maintainer, mutate, read } = setUp();
  await mutate("createCommitOnBranch", {
    branch: { repositoryNameWithOwner: "acme/shop", branchName: "main" },
    expectedHeadOid: repo.head(),
    message: { headline: "Ours" },
  });
  maintainer.push({ x: "" }, { author: "github-actions[bot]" });

  const author = { user: { login: "github-actions[bot]" } };
  expect(await provenance(read, "main~1")).toEqual({
    author,
    committer: { name: "GitHub" },
    signature: { isValid: true, wasSignedByGitHub: true },
  });
  expect(await provenance(read, "main")).toEqual({
    author,
    committer: { name: "github-actions[bot]" },
    signature: null,
  });
});

test.each([
  ["actions", {}, true],
  ["actions", { author: { name: "ana", email: "ana@example.com" } }, false],
  ["write-ana", {}, false],
])("a commit that %s builds over REST with %j is signed: %s", async (token, more, verified) => {
  const { github, repo } = setUp({ files: { old: "", kept: "" } });
  const { git } = client(github, token).rest;
  const parent = (await git.getCommit({ ...shop, commit_sha: repo.head() })).data;
  const blob = (await git.createBlob({ ...shop, content: btoa("1"), encoding: "base64" })).data;
  const entries = [
    { path: "a/b", sha: blob.sha },
    { path: "c", content: "2" },
    { path: "old", sha: null },
  ];
  const tree = entries.map((entry) => ({ mode: "100644", type: "blob", ...entry }));
  const { sha } = (await git.createTree({ ...shop, base_tree: parent.tree.sha, tree })).data;
  const commit = (
    await git.createCommit({ ...shop, message: "m", tree: sha, parents: [parent.sha], ...more })
  ).data;
  await git.updateRef({ ...shop, ref: "heads/main", sha: commit.sha });

  expect(commit.verification.verified).toBe(verified);
  expect([repo.paths(), repo.file("a/b"), repo.file("c")]).toEqual([["a/b", "c", "kept"], "1", "2"]);
});

test("updateRefs compares, forces, creates and deletes: all of it or nothing", async () => {
  const { repo, maintainer, mutate } = setUp();
  const [root, tip] = [repo.head(), maintainer.push({ x: "" }, { branch: "a" })];
  const update = (...refUpdates) => mutate("updateRefs", { repositoryId: repo.nodeId, refUpdates });
  const create = { name: "refs/heads/b", beforeOid: NONE, afterOid: tip };
  const reset = { name: "refs/heads/a", beforeOid: tip, afterOid: root };

  expect((await update(create, reset)).message).toContain("not a fast forward");
  expect(await update(create, { ...reset, beforeOid: root, force: true })).toEqual({
    path: ["updateRefs"],
    message: expect.stringContaining("went wrong"),
  });
  expect(repo.refs()).toEqual({ "refs/heads/main": root, "refs/heads/a": tip });
  await update(create, { ...reset, force: true });
  expect([repo.head("a"), repo.head("b")]).toEqual([root, tip]);
  await update({ name: "refs/heads/a", beforeOid: root, afterOid: NONE });
  expect(repo.refs()).not.toHaveProperty("refs/heads/a");
});

test("the timeline says who renamed, assigned and linked", async () => {
  const { repo, maintainer, read } = setUp();
  const ana = repo.as("write-ana");
  for (const title of "ab") maintainer.openIssue({ title });
  ana.edit(1, { title: "c" });
  maintainer.assign(1, "ana");
  ana.unassign(1, "ana");
  ana.block(1, 2);
  maintainer.unblock(1, 2);
  ana.attach(1, 2);
  maintainer.detach(2);
  async function events(number, kind, field) {
    const type = kind.replace(/\B(?=[A-Z])/g, "_").toUpperCase();
    const { issue } =
      await read(`issue(number: ${number}) { timelineItems(first: 9, itemTypes: ${type}_EVENT) {
      nodes { ... on ${kind}Event { actor { login } value: ${field} } } } }`);
    return issue.timelineItems.nodes.map(({ actor, value }) => [
      actor.login,
      value.number ?? value.login ?? value,
    ]);
  }

  for (const [number, kind, field, ...event] of [
    [1, "RenamedTitle", "previousTitle", "ana", "a"],
    [1, "Assigned", "assignee { ... on User { login } }", "maintainer", "ana"],
    [1, "Unassigned", "assignee { ... on User { login } }", "ana", "ana"],
    [1, "BlockedByAdded", "blockingIssue { number }", "ana", 2],
    [2, "BlockingAdded", "blockedIssue { number }", "ana", 1],
    [1, "BlockedByRemoved", "blockingIssue { number }", "maintainer", 2],
    [2, "BlockingRemoved", "blockedIssue { number }", "maintainer", 1],
    [1, "SubIssueAdded", "subIssue { number }", "ana", 2],
    [2, "ParentIssueAdded", "parent { number }", "ana", 1],
    [1, "SubIssueRemoved", "subIssue { number }", "maintainer", 2],
    [2, "ParentIssueRemoved", "parent { number }", "maintainer", 1],
  ])
    expect(await events(number, kind, field), kind).toEqual([event]);
});

test("a comment keeps its versions with their editors, and can be hidden", async () => {
  const { repo, maintainer, mutate, read } = setUp();
  const comment = repo.as("write-ana").comment(maintainer.openIssue({ title: "a" }).number, "first");
  maintainer.editComment(comment, "second");
  await mutate("minimizeComment", { subjectId: comment.nodeId, classifier: "OFF_TOPIC" });

  const { issue } = await read(`issue(number: 1) { comments(first: 1) { nodes {
    isMinimized minimizedReason userContentEdits(first: 5) { nodes { diff editor { login } } } } } }`);
  const nodes = [
    { diff: "second", editor: { login: "maintainer" } },
    { diff: "first", editor: { login: "ana" } },
  ];
  expect(issue.comments.nodes).toEqual([
    { isMinimized: true, minimizedReason: "off-topic", userContentEdits: { nodes } },
  ]);
  await mutate("unminimizeComment", { subjectId: comment.nodeId });
  expect(repo.issue(1).comments[0].minimized).toBeUndefined();
});
