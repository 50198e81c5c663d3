import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { client, setUp, shop } from "./client.ts";

const files = { "plan.yaml": "a\nb\nc\nd\ne\n", "src/cart.ts": "cart\n", "src.txt": "x" };
const base64 = (text) => Buffer.from(text).toString("base64");

function checkout() {
  const dir = mkdtempSync(join(tmpdir(), "stand-in-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const identity = ["-c", "user.name=maintainer", "-c", "user.email=maintainer@example.com"];
  const git = (...args) =>
    execFileSync("git", [...identity, ...args], { cwd: dir, encoding: "utf8", stdio: "pipe" }).trimEnd();
  git("init", "-b", "main");
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  git("add", ".");
  git("commit", "-m", "Begin");
  return { dir, git };
}

const commit = ({ mutate, repo }, text, { head = repo.head(), branchName = "main" } = {}) =>
  mutate(
    "createCommitOnBranch",
    {
      branch: { repositoryNameWithOwner: "acme/shop", branchName },
      expectedHeadOid: head,
      message: { headline: "Edit the plan", body: "Trailer: 1" },
      fileChanges: { additions: [{ path: "plan.yaml", contents: base64(text) }] },
    },
    "commit { oid }",
  );

describe.each(["memory", "disk"])("git in %s", (kind) => {
  const start = (options) =>
    setUp({ ...options, ...(kind === "disk" ? { git: checkout().dir } : { files }) });

  test("a commit needs the head that it expects", async () => {
    const world = start();
    const head = world.repo.head();
    const { commit: made } = await commit(world, "new\n");

    expect(await commit(world, "lost\n", { head })).toMatchObject({ type: "STALE_DATA" });
    expect(world.repo.file("plan.yaml")).toBe("new\n");
    expect(world.repo.commits()[0]).toEqual({
      oid: made.oid,
      message: "Edit the plan\n\nTrailer: 1",
      author: "github-actions[bot]",
      parents: [head],
      paths: ["plan.yaml"],
    });
  });

  test("trees, blobs and history read as on GitHub, and are cut at their limits", async () => {
    const { read, rest, maintainer } = start({
      limits: { blobTextBytes: 4, treeEntries: 3, inlineContentBytes: 5 },
    });
    maintainer.push({ "logo.png": Buffer.from([0, 1]) }, { message: "Add a logo" });

    expect(
      await read(`
        src: object(expression: "HEAD:src") { ... on Tree { entries { name path type mode size } } }
        plan: object(expression: "main~1:plan.yaml") { ... on Blob { text isTruncated byteSize } }
        logo: object(expression: "main:logo.png") { ... on Blob { text isBinary } }
        none: object(expression: "main:nothing") { oid }
        defaultBranchRef { target { ... on Commit { history(first: 5, path: "logo.png") { nodes { message } } } } }`),
    ).toEqual({
      src: { entries: [{ name: "cart.ts", path: "src/cart.ts", type: "blob", mode: 33188, size: 5 }] },
      plan: { text: "a\nb\n", isTruncated: true, byteSize: 10 },
      logo: { text: null, isBinary: true },
      none: null,
      defaultBranchRef: { target: { history: { nodes: [{ message: "Add a logo" }] } } },
    });
    const { data: tree } = await rest.git.getTree({ ...shop, tree_sha: "main", recursive: "1" });
    expect([tree.truncated, tree.tree.map(({ path }) => path)]).toEqual([
      true,
      ["logo.png", "plan.yaml", "src.txt"],
    ]);
    const { data: plan } = await rest.repos.getContent({ ...shop, path: "plan.yaml" });
    expect(plan).toMatchObject({ encoding: "none", content: "" });
    expect((await rest.git.getBlob({ ...shop, file_sha: plan.sha })).data.content).toBe(
      `${base64(files["plan.yaml"])}\n`,
    );
    expect((await rest.repos.getContent({ ...shop, path: "src" })).data).toMatchObject([
      { path: "src/cart.ts" },
    ]);
    expect(
      (await rest.repos.getContent({ ...shop, path: "plan.yaml", mediaType: { format: "raw" } })).data,
    ).toBe(files["plan.yaml"]);
  });

  test("branches merge line by line, or conflict", async () => {
    const { repo, maintainer, mutate, read, rest } = start();
    const fork = repo.head();
    maintainer.push({ "plan.yaml": "a\nb\nc\nd\nE\n", "src/cart.ts": null }, { branch: "clean" });
    maintainer.push({ "plan.yaml": "1\nb\nc\nd\ne\n" }, { branch: "clash" });
    maintainer.push({ "plan.yaml": "A\nb\nc\nd\ne\n" });
    const merge = (head) => mutate("mergeBranch", { repositoryId: repo.nodeId, base: "main", head });

    expect(
      (await read('defaultBranchRef { compare(headRef: "clean") { aheadBy behindBy status } }'))
        .defaultBranchRef.compare,
    ).toEqual({ aheadBy: 1, behindBy: 1, status: "DIVERGED" });
    expect(
      (await rest.repos.compareCommitsWithBasehead({ ...shop, basehead: "main...clean" })).data,
    ).toMatchObject({
      merge_base_commit: { sha: fork },
      files: [{ filename: "plan.yaml", additions: 1, deletions: 1 }, { status: "removed" }],
    });
    expect((await merge("clash")).message).toContain("Merge conflict");
    await merge("clean");
    expect([repo.file("plan.yaml"), repo.paths()]).toEqual(["A\nb\nc\nd\nE\n", ["plan.yaml", "src.txt"]]);
  });

  test("a ref is created once, moves only forward unless forced, and may lie outside refs/heads", async () => {
    const { github, repo, maintainer, mutate, rest } = start();
    const old = repo.head();
    const sha = maintainer.push({ x: "" });
    const lease = { ...shop, ref: "refs/leases/one", sha };
    const { node_id: refId } = (await rest.git.createRef(lease)).data;

    await expect(rest.git.createRef(lease)).rejects.toThrow("Reference already exists");
    expect((await mutate("updateRef", { refId, oid: old })).message).toBe("Update is not a fast forward");
    await mutate("updateRef", { refId, oid: old, force: true });
    expect(repo.refs()["refs/leases/one"]).toBe(old);
    await mutate("deleteRef", { refId });
    expect(Object.keys(repo.refs())).toEqual(["refs/heads/main"]);
    expect(github.webhooks.events).toHaveLength(1);
  });
});

describe("a real repository", () => {
  test("has the same trees as one in memory", async () => {
    const { git } = checkout();
    const { object } = await setUp({ files }).read('object(expression: "main:") { oid }');
    expect(object.oid).toBe(git("rev-parse", "main^{tree}"));
  });

  test("shows what git commits as a push, and gets what the API commits in its work tree", async () => {
    const { dir, git } = checkout();
    const world = setUp({ git: dir });
    world.maintainer.openIssue({ title: "Cart" });
    git("commit", "--allow-empty", "-m", "Closes #1");
    expect(world.repo.issue(1).state).toBe("closed");
    expect(world.github.webhooks.last("push").payload.after).toBe(git("rev-parse", "main"));

    await commit(world, "new\n");

    expect([git("status", "--short"), git("fsck", "--strict")]).toEqual(["", ""]);
    expect(readFileSync(join(dir, "plan.yaml"), "utf8")).toBe("new\n");
  });

  test("keeps uncommitted edits, even to the file that the API changes", async () => {
    const { dir, git } = checkout();
    writeFileSync(join(dir, "plan.yaml"), "a\nb\nc\nd\nlocal\n");

    await commit(setUp({ git: dir }), "remote\nb\nc\nd\ne\n");

    expect(readFileSync(join(dir, "plan.yaml"), "utf8")).toBe("remote\nb\nc\nd\nlocal\n");
    expect(git("status", "--short", "--branch")).toBe("## main\n M plan.yaml");
  });

  test("may be bare, and pushed to", async () => {
    const { dir, git } = checkout();
    git("clone", "--bare", ".", "bare.git");
    const world = setUp({ git: join(dir, "bare.git") });
    git("push", "bare.git", "main:topic");

    await commit(world, "new\n", { branchName: "topic" });

    expect(git("-C", "bare.git", "show", "topic:plan.yaml")).toBe("new");
  });
});

describe("pull requests", () => {
  test.each(["merge", "squash"])(
    "a %s closes the issues that the body and the commits name",
    async (method) => {
      const { repo, maintainer, read, rest } = setUp();
      for (const title of "abc") maintainer.openIssue({ title });
      maintainer.push({ x: "1\n" }, { branch: "topic", message: "Fixes #2" });
      maintainer.openPull({ head: "topic", body: "Closes #1, not `closes #3`" });
      expect(
        (await read("issue(number: 1) { closedByPullRequestsReferences(first: 5) { nodes { number } } }"))
          .issue.closedByPullRequestsReferences.nodes,
      ).toEqual([{ number: 4 }]);
      expect(repo.issue(2).state).toBe("open");

      await rest.pulls.merge({ ...shop, pull_number: 4, merge_method: method });

      const { issues } =
        await read(`issues(first: 5) { nodes { timelineItems(last: 1, itemTypes: CLOSED_EVENT) {
      nodes { ... on ClosedEvent { closer { __typename } } } } } }`);
      expect(issues.nodes.map((issue) => issue.timelineItems.nodes[0]?.closer.__typename)).toEqual([
        "PullRequest",
        "Commit",
        undefined,
      ]);
      expect(repo.commits()[0].parents).toHaveLength(method === "merge" ? 2 : 1);
      expect((await rest.pulls.get({ ...shop, pull_number: 4 })).data).toMatchObject({
        merged: true,
        additions: 1,
      });
    },
  );

  test("a fork's head can be read from the base, and written by neither token", async () => {
    const { github, repo, read, rest } = setUp();
    const stranger = repo.as("none-stranger");
    expect(() => stranger.push({ x: "" }, { branch: "topic" })).toThrow("permissions");
    stranger.push({ x: "1" }, { branch: "topic", fork: true });
    stranger.openPull({ head: "topic", fork: true });
    const oid = stranger.push({ x: "2" }, { branch: "topic", fork: true });

    expect(
      await read(`object(expression: "${oid}:x") { ... on Blob { text } }
        pullRequest(number: 1) { isCrossRepository headRefOid headRepository { nameWithOwner } files(first: 5) { nodes { path } } }`),
    ).toEqual({
      object: { text: "2" },
      pullRequest: {
        isCrossRepository: true,
        headRefOid: oid,
        headRepository: { nameWithOwner: "stranger/shop" },
        files: { nodes: [{ path: "x" }] },
      },
    });
    expect((await rest.pulls.list({ ...shop, head: "stranger:topic" })).data).toHaveLength(1);
    expect((await rest.pulls.listFiles({ ...shop, pull_number: 1 })).data).toMatchObject([
      { status: "added" },
    ]);
    for (const token of ["actions", repo.installationToken()]) {
      const put = client(github, token).rest.repos.createOrUpdateFileContents;
      await expect(
        put({ owner: "stranger", repo: "shop", branch: "topic", path: "y", message: "m", content: "" }),
      ).rejects.toThrow("not accessible");
    }
  });

  test("a workflow may open one only where the settings allow it, and deleting its branch closes it", async () => {
    const { repo, maintainer, mutate } = setUp();
    maintainer.push({ x: "" }, { branch: "topic" });
    const open = () =>
      mutate("createPullRequest", {
        repositoryId: repo.nodeId,
        baseRefName: "main",
        headRefName: "topic",
        title: "t",
      });

    expect((await open()).message).toContain("GitHub Actions is not permitted");
    repo.settings.workflowsMayOpenPullRequests = true;
    await open();
    expect((await open()).message).toContain("already exists");
    maintainer.deleteBranch("topic");
    expect(repo.pulls()).toMatchObject([{ state: "closed" }]);
  });

  test.each([
    ["classic", "BRANCH_PROTECTION_RULE_VIOLATION"],
    ["ruleset", "REPOSITORY_RULE_VIOLATION"],
  ])("%s protection lets changes in only through one", async (kind, type) => {
    const world = setUp();
    const { repo, maintainer, rest } = world;
    repo.protect(kind);

    expect(await commit(world, "x")).toMatchObject({ type });
    await expect(
      rest.repos.createOrUpdateFileContents({ ...shop, path: "x", message: "m", content: "" }),
    ).rejects.toMatchObject({ status: 409 });
    maintainer.push({ x: "1" }, { branch: "topic" });
    maintainer.merge(maintainer.openPull({ head: "topic" }).number);
    expect(repo.file("x")).toBe("1");
  });
});

test("writing a file over REST needs its present sha", async () => {
  const { repo, rest } = setUp();
  const put = (more) =>
    rest.repos.createOrUpdateFileContents({
      ...shop,
      path: "a/b.md",
      message: "m",
      content: base64("1"),
      ...more,
    });
  const { sha } = (await put()).data.content;

  await expect(put()).rejects.toMatchObject({ status: 422 });
  await put({ sha, content: base64("2") });
  await expect(put({ sha })).rejects.toMatchObject({ status: 409 });
  expect(repo.file("a/b.md")).toBe("2");
});
