import { describe, expect, test } from "vitest";
import { client, setUp, shop } from "./client.ts";
import { checkBody } from "./rest/openapi.ts";

/** Issues 1 and 2, and the pull request 3, whose body closes one and whose first commit closes the other. */
function withPull(options = {}) {
  const world = setUp(options);
  const { repo, maintainer } = world;
  const ana = repo.as("write-ana");
  for (const title of "ab") maintainer.openIssue({ title });
  ana.push({ x: "1" }, { branch: "topic", message: "One\n\nFixes #2" });
  ana.push({ y: "1" }, { branch: "topic", message: "Two" });
  const pull = ana.openPull({ head: "topic", title: "Topic", body: "Closes #1" });
  const another = (branch, files) => {
    ana.push(files, { branch });
    return ana.openPull({ head: branch }).number;
  };
  return { ...world, ana, pull, another, ci: repo.as("actions") };
}

const states = (threads) => threads.map(({ state }) => state);
const departures = ({ webhooks }) =>
  webhooks.events.flatMap(({ name, action, payload }) => {
    const id = [name, action].filter(Boolean).join("/").replaceAll("_", "-");
    const departure = checkBody(id, JSON.parse(JSON.stringify(payload)));
    return departure ? `${id}: ${departure}` : [];
  });

describe("merging", () => {
  test.each([
    ["merge", [["Merge pull request #3 from acme/topic", "maintainer", 2]], true],
    ["squash", [["Topic (#3)", "ana", 1]], true],
    [
      "rebase",
      [
        ["Two", "ana", 1],
        ["One", "ana", 1],
      ],
      false,
    ],
  ])(
    "by %s writes its own history, and closes what the body and the commits name",
    async (method, made, signed) => {
      const { repo, maintainer, read } = withPull();
      maintainer.push({ z: "1" });
      const known = [...repo.commits(), ...repo.commits("topic")].map(({ oid }) => oid);
      maintainer.merge(3, { method });

      const added = repo.commits().filter(({ oid }) => !known.includes(oid));
      expect(
        added.map(({ message, author, parents }) => [message.split("\n")[0], author, parents.length]),
      ).toEqual(made);
      expect(repo.paths()).toEqual(["README.md", "x", "y", "z"]);
      expect(states([...repo.issues(), ...repo.pulls()])).toEqual(["closed", "closed", "merged"]);
      expect(
        await read(
          'object(expression: "main") { ... on Commit { committedViaWeb associatedPullRequests(first: 5) { nodes { number } } } }',
        ),
      ).toEqual({ object: { committedViaWeb: signed, associatedPullRequests: { nodes: [{ number: 3 }] } } });
    },
  );

  test("a rebase makes new commits even on an unmoved base, and a squashed single commit keeps its message", () => {
    const { repo, maintainer, ana, another } = withPull();
    ana.merge(3, { method: "rebase" });
    expect(repo.head()).not.toBe(repo.head("topic"));
    maintainer.merge(another("single", { s: "" }), { method: "squash" });
    expect(repo.commits()[0].message).toBe("Update files (#4)");
  });

  test("a rebase fails on a conflict that a later commit undoes, where a merge does not", () => {
    const { maintainer, ana } = withPull();
    ana.push({ x: null }, { branch: "topic" });
    maintainer.push({ x: "2" });
    expect(() => maintainer.merge(3, { method: "rebase" })).toThrow("not mergeable");
    maintainer.merge(3);
  });

  test("issues may close a moment after the push", async () => {
    const { github, repo, maintainer } = withPull({ faults: { "late-closing": 1 } });
    maintainer.merge(3);
    expect(states(repo.issues())).toEqual(["open", "open"]);
    await github.clock.sleep(2000);
    expect(states(repo.issues())).toEqual(["closed", "closed"]);
    expect(github.webhooks.last("issues.closed")).toMatchObject({
      sender: "maintainer",
      startsWorkflow: true,
    });
  });

  test("mergeable follows the base, and may be unknown at first", async () => {
    const { github, maintainer, read, rest } = withPull();
    const ask = async () => (await read("pullRequest(number: 3) { mergeable }")).pullRequest.mergeable;
    github.faults.next("mergeable-unknown");
    expect([await ask(), await ask()]).toEqual(["UNKNOWN", "MERGEABLE"]);
    maintainer.push({ x: "2" });
    expect(await ask()).toBe("CONFLICTING");
    expect((await rest.pulls.get({ ...shop, pull_number: 3 })).data).toMatchObject({
      mergeable: false,
      mergeable_state: "dirty",
    });
  });

  test("the setting deletes a merged branch", () => {
    const { repo, maintainer } = withPull();
    repo.settings.deleteBranchOnMerge = true;
    maintainer.merge(3);
    expect(repo.refs()).not.toHaveProperty("refs/heads/topic");
  });

  test("a branch that is reset to its base closes its pull request, in the name of whoever pushed", async () => {
    const { repo, maintainer, mutate, read } = withPull();
    const refUpdates = [{ name: "refs/heads/topic", afterOid: repo.head(), force: true }];
    await mutate("updateRefs", { repositoryId: repo.nodeId, refUpdates });

    expect(
      await read(
        "pullRequest(number: 3) { state timelineItems(last: 1, itemTypes: CLOSED_EVENT) { nodes { ... on ClosedEvent { actor { login } } } } }",
      ),
    ).toEqual({
      pullRequest: { state: "CLOSED", timelineItems: { nodes: [{ actor: { login: "github-actions" } }] } },
    });
    expect(() => maintainer.reopen(3)).toThrow("cannot be changed");
  });
});

describe("rules", () => {
  test("a merge needs its approval and its checks, of which the newest counts, and a skipped one passes", () => {
    const { repo, maintainer, ci } = withPull();
    repo.protect("ruleset", { approvals: 1, checks: ["build"] });
    expect(() => maintainer.merge(3)).toThrow(/approving review.*"build" is expected/s);
    maintainer.approve(3);
    ci.check("build", "topic", "failure");
    expect(() => maintainer.merge(3)).toThrow('"build" is failing');
    ci.check("build", "topic", "skipped");
    maintainer.merge(3);
  });

  test("without the pull request rule, only force pushes are refused", () => {
    const { repo, maintainer } = withPull();
    repo.protect("ruleset", { pullRequest: false });
    maintainer.push({ z: "" });
    expect(() => maintainer.push({ z: "1" }, { from: "main~1", force: true })).toThrow("force-push");
  });

  test("a bypass list lets an App through; every token can ask about itself, and an administrator sees the list", async () => {
    const { github, repo } = setUp();
    repo.protect("ruleset", { bypass: ["stepsync[bot]"], checks: ["build"], mergeQueue: "squash" });
    const app = repo.installationToken();
    async function seenBy(token) {
      const { repos } = client(github, token).rest;
      const rules = (await repos.getBranchRules({ ...shop, branch: "main" })).data;
      expect(rules.map(({ type }) => type).slice(2)).toEqual([
        "pull_request",
        "required_status_checks",
        "merge_queue",
      ]);
      const { data } = await repos.getRepoRuleset({ ...shop, ruleset_id: rules[0].ruleset_id });
      return [data.current_user_can_bypass, data.bypass_actors];
    }

    expect(await seenBy(app)).toEqual(["always", undefined]);
    expect(await seenBy("actions")).toEqual(["never", undefined]);
    expect(await seenBy("admin-owner")).toEqual([
      "never",
      [{ actor_type: "Integration", actor_id: 1, bypass_mode: "always" }],
    ]);
    repo.as(app).push({ x: "" });
    expect(() => repo.as("admin-owner").push({ y: "" })).toThrow("rule violations");
  });

  test("classic protection shows in refUpdateRule, and not among the branch's rules", async () => {
    const { repo, rest, read } = setUp();
    const ask = () =>
      read(
        "defaultBranchRef { refUpdateRule { requiredApprovingReviewCount } branchProtectionRule { pattern } }",
      );
    repo.protect("classic", { approvals: 2 });
    expect((await ask()).defaultBranchRef).toEqual({
      refUpdateRule: { requiredApprovingReviewCount: 2 },
      branchProtectionRule: null,
    });
    expect((await rest.repos.getBranchRules({ ...shop, branch: "main" })).data).toEqual([]);
    repo.protect("ruleset");
    expect((await ask()).defaultBranchRef.refUpdateRule).toBeNull();
  });
});

test("auto-merge needs the setting and something to wait for, and merges as whoever enabled it", async () => {
  const { github, repo, maintainer, mutate, pull } = withPull();
  const enable = () =>
    mutate(
      "enablePullRequestAutoMerge",
      { pullRequestId: pull.nodeId, mergeMethod: "SQUASH" },
      "pullRequest { autoMergeRequest { mergeMethod } }",
    );
  expect((await enable()).message).toContain("not allowed for this repository");
  repo.settings.allowAutoMerge = true;
  expect((await enable()).message).toContain("rules not configured");
  repo.protect("ruleset");
  expect((await enable()).message).toContain("clean status");
  repo.protect("ruleset", { approvals: 1 });
  expect(await enable()).toEqual({ pullRequest: { autoMergeRequest: { mergeMethod: "SQUASH" } } });

  expect(repo.issue(3).state).toBe("open");
  maintainer.approve(3);
  expect([repo.issue(3).state, repo.commits().length]).toEqual(["merged", 2]);
  expect(github.webhooks.last("push")).toMatchObject({
    sender: "github-actions[bot]",
    startsWorkflow: false,
  });
});

describe("a merge queue", () => {
  function queued() {
    const world = withPull();
    const { repo, maintainer, ci, another } = world;
    repo.protect("ruleset", { checks: ["build"], mergeQueue: "merge" });
    another("next", { z: "1" });
    expect(() => maintainer.enqueue(3)).toThrow('"build" is expected');
    for (const branch of ["topic", "next"]) ci.check("build", branch);
    expect(() => maintainer.merge(3)).toThrow("through the merge queue");
    for (const number of [3, 4]) maintainer.enqueue(number);
    return world;
  }

  test("builds each entry on the one before, and merges them in order once their checks pass", () => {
    const { github, repo, ci } = queued();
    const [first, second] = repo.mergeQueue();
    expect(first.ref).toBe(`refs/heads/gh-readonly-queue/main/pr-3-${repo.head()}`);
    expect(github.webhooks.last("push").payload).toMatchObject({ ref: second.ref, after: second.headOid });
    expect(github.webhooks.last("merge_group.checks_requested").payload.merge_group).toMatchObject({
      base_sha: first.headOid,
      head_sha: second.headOid,
    });

    ci.check("build", second.headOid);
    expect(states(repo.pulls())).toEqual(["open", "open"]);
    ci.check("build", first.headOid);
    expect(states([...repo.pulls(), repo.issue(1)])).toEqual(["merged", "merged", "closed"]);
    expect(repo.head()).toBe(second.headOid);
    expect(Object.keys(repo.refs()).join()).not.toContain("queue");
    expect(departures(github)).toEqual([]);
  });

  test.each([
    ["a failed check", ({ repo, ci }) => ci.check("build", repo.mergeQueue()[0].headOid, "failure")],
    ["a push", ({ ana }) => ana.push({ x: "2" }, { branch: "topic" })],
    ["closing", ({ ana }) => ana.close(3)],
  ])("%s takes an entry out, and the next is built again without it", (_, act) => {
    const world = queued();
    const { repo } = world;
    act(world);
    expect(repo.mergeQueue()).toMatchObject([{ number: 4, baseOid: repo.head() }]);
    expect(repo.paths(repo.mergeQueue()[0].headOid)).toEqual(["README.md", "z"]);
  });
});

test("Re-run tells only the App that made the check", () => {
  const { github, repo, maintainer, ci } = withPull();
  repo.as(repo.installationToken()).check("plans", "topic", "failure");
  ci.check("build", "topic");
  const [ours, theirs] = repo.checkRuns();
  github.webhooks.take();
  maintainer.rerun(ours);
  maintainer.rerun(ours, "check_suite");
  maintainer.rerun(theirs);

  const subject = { head_sha: repo.head("topic"), pull_requests: [{ number: 3 }] };
  expect(github.webhooks.take()).toMatchObject([
    { action: "rerequested", reachesApp: true, payload: { check_run: subject } },
    { action: "rerequested", reachesApp: true, payload: { check_suite: subject } },
    { reachesApp: false },
  ]);
  expect(departures(github)).toEqual([]);
});
