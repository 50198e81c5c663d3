import { deepEqual, equal, match, ok, rejects } from "node:assert/strict";
import { SIGNATURE } from "../../shared/render/labels.ts";
import { NO_PULLS } from "./scratch.ts";

const RACERS = 5;
const RACES = 3;
/** GitHub allows 80 writes of content a minute. */
const BURST = 100;

/** Clean-up knows a label of ours by its description. */
const createLabel = async ({ mutate, repository }, name) =>
  (
    await mutate(
      "createLabel",
      { repositoryId: repository.node_id, name, color: "ededed", description: `A probe${SIGNATURE}` },
      "label { id }",
    )
  ).label.id;

const idsOf = ({ issue, numbers }, ...steps) =>
  Promise.all(steps.map(async (step) => (await issue(numbers[step])).node_id));

const headOf = async ({ get }, branch) => (await get(`/git/ref/heads/${branch}`)).object.sha;

/** Puts the probes' own branch one commit ahead of the default branch, and gives both commits. */
async function branchOff(scratch) {
  const { mutate, repository, probeBranch: branchName } = scratch;
  const base = await headOf(scratch, repository.default_branch);
  await moveBranch(scratch, { afterOid: base, force: true });
  const { commit } = await mutate(
    "createCommitOnBranch",
    {
      branch: { repositoryNameWithOwner: repository.full_name, branchName },
      expectedHeadOid: base,
      message: { headline: "Probe" },
      fileChanges: { additions: [{ path: `${branchName}.txt`, contents: btoa(String(Date.now())) }] },
    },
    "commit { oid tree { oid } author { name email user { login } } signature { isValid wasSignedByGitHub } }",
  );
  return { base, commit };
}

const moveBranch = ({ mutate, repository, probeBranch }, update) =>
  mutate("updateRefs", {
    repositoryId: repository.node_id,
    refUpdates: [{ name: `refs/heads/${probeBranch}`, ...update }],
  });

const closesItsPull =
  (update) =>
  async ({ scratch }) => {
    const { base } = await branchOff(scratch);
    const pull = await scratch.openPull(scratch.probeBranch);
    if (!pull) return NO_PULLS;
    await moveBranch(scratch, { afterOid: update(base), force: true });
    await scratch.rest(10);
    const { state, timelineItems } = await scratch.read(
      `pullRequest(number: ${pull.number}) { state timelineItems(last: 1, itemTypes: CLOSED_EVENT) {
      nodes { ... on ClosedEvent { actor { login } } } } }`,
    );
    deepEqual([state, timelineItems.nodes[0]?.actor?.login], ["CLOSED", scratch.slug]);
  };

/**
 * What stepsync and the stand-in take for granted, and GitHub promises nowhere. Each is asked directly, since the
 * product could hide a refusal by doing without. `note` prints an answer that is neither right nor wrong.
 */
export const FACTS = {
  async "the token may create and delete a label, whose id is then not found"({ scratch }) {
    const id = await createLabel(scratch, `${scratch.plan}-probe`);
    await scratch.mutate("deleteLabel", { id });
    await rejects(scratch.mutate("deleteLabel", { id }), ({ errors }) => errors?.[0].type === "NOT_FOUND");
  },

  async "createLabel has one winner"({ scratch }) {
    for (let race = 0; race < RACES; race++) {
      const tries = Array.from({ length: RACERS }, () => createLabel(scratch, `${scratch.plan}-race`));
      const won = (await Promise.allSettled(tries)).filter(({ status }) => status === "fulfilled");
      for (const { value: id } of won) await scratch.mutate("deleteLabel", { id });
      equal(won.length, 1, `${won.length} of ${RACERS} made the label.`);
    }
  },

  async "the token may give parentIssueId, and call reprioritizeSubIssue"({ scratch }) {
    const { mutate, get, numbers, repository } = scratch;
    const [parentIssueId, beforeId] = await idsOf(scratch, "plan", "Coupons");
    // Clean-up knows an issue of this run by the marker in its body.
    const { body } = await scratch.issue(numbers.Coupons);
    const input = { repositoryId: repository.node_id, title: "Probe", body, parentIssueId };
    const { issue } = await mutate("createIssue", input, "issue { id number }");
    numbers.Probe = issue.number;
    await mutate("reprioritizeSubIssue", { issueId: parentIssueId, subIssueId: issue.id, beforeId });
    equal((await get(`/issues/${numbers.plan}/sub_issues`))[0].number, issue.number);
  },

  async "the token may call addBlockedBy, and a cycle is refused"({ scratch }) {
    const [one, other] = await idsOf(scratch, "Coupons", "Cart");
    await scratch.mutate("addBlockedBy", { issueId: one, blockingIssueId: other });
    await rejects(
      scratch.mutate("addBlockedBy", { issueId: other, blockingIssueId: one }),
      "A cycle was made.",
    );
  },

  async "the timeline says who renamed, linked and attached"({ scratch }) {
    const { Coupons } = scratch.numbers;
    await scratch.call(`PATCH ~/issues/${Coupons}`, { title: "Vouchers" });
    await scratch.rest(5);
    const kinds = ["RenamedTitleEvent", "BlockedByAddedEvent", "ParentIssueAddedEvent"];
    const { timelineItems } = await scratch.read(`issue(number: ${Coupons}) {
      timelineItems(first: 20, itemTypes: [RENAMED_TITLE_EVENT, BLOCKED_BY_ADDED_EVENT, PARENT_ISSUE_ADDED_EVENT]) {
        nodes { __typename ${kinds.map((kind) => `... on ${kind} { actor { login } }`).join(" ")} } } }`);
    const actorOf = (kind) => timelineItems.nodes.find(({ __typename }) => __typename === kind)?.actor?.login;
    deepEqual(
      kinds.map(actorOf),
      kinds.map(() => scratch.slug),
    );
  },

  async "a comment's edits hold its whole text, and the token may hide it"({ scratch }) {
    const { call, mutate, numbers } = scratch;
    const { id, node_id } = (await call(`POST ~/issues/${numbers.Coupons}/comments`, { body: "One\nTwo" }))
      .data;
    await call(`PATCH ~/issues/comments/${id}`, { body: "One\nThree" });
    const { minimizedComment } = await mutate(
      "minimizeComment",
      { subjectId: node_id, classifier: "OUTDATED" },
      "minimizedComment { isMinimized ... on IssueComment { userContentEdits(first: 5) { nodes { diff } } } }",
    );
    deepEqual(minimizedComment, {
      isMinimized: true,
      userContentEdits: { nodes: [{ diff: "One\nThree" }, { diff: "One\nTwo" }] },
    });
  },

  async "GitHub signs createCommitOnBranch, and not a commit that only names its author"({ scratch }) {
    const { commit } = await branchOff(scratch);
    deepEqual(commit.signature, { isValid: true, wasSignedByGitHub: true });
    const { name, email, user } = commit.author;
    equal(user?.login, scratch.login);
    const copy = { message: "Probe", tree: commit.tree.oid, parents: [commit.oid], author: { name, email } };
    equal((await scratch.call("POST ~/git/commits", copy)).data.verification.verified, false);
  },

  async "updateRefs refuses a stale beforeOid, even with force"({ scratch, note }) {
    const { base, commit } = await branchOff(scratch);
    const refusal = await moveBranch(scratch, { beforeOid: base, afterOid: base, force: true }).catch(
      (error) => error,
    );
    equal(await headOf(scratch, scratch.probeBranch), commit.oid);
    ok(refusal instanceof Error, "GitHub reported no error.");
    note(`It answers ${JSON.stringify(refusal.errors ?? refusal.message)}`);
  },

  "a pull request closes when its branch is reset to its base": closesItsPull((base) => base),
  "a pull request closes when updateRefs deletes its branch": closesItsPull(() => "0".repeat(40)),

  async "the token may send a repository_dispatch"({ scratch }) {
    equal((await scratch.call("POST ~/dispatches", { event_type: scratch.plan })).status, 204);
  },

  async "the token can tell whether it bypasses a rule set"({ scratch: { get, repository } }) {
    const [rule] = await get("/rules/branches/{branch}", { branch: repository.default_branch });
    if (!rule) return "the default branch has no rule set; one that only blocks force pushes will do";
    match(
      (await get(`/rulesets/${rule.ruleset_id}`)).current_user_can_bypass,
      /^(always|exempt|never|pull_requests_only)$/,
    );
  },

  // Last, since it may get the token blocked for a while.
  async "whether taking the lease counts as content"({ scratch, note }) {
    await scratch.rest(60);
    const startedAt = Date.now();
    let made = 0;
    async function churn(lane) {
      for (let round = 0; round < BURST / RACERS; round++) {
        await scratch.mutate("deleteLabel", { id: await createLabel(scratch, `${scratch.plan}-${lane}`) });
        made++;
      }
    }
    const lanes = await scratch.unpaced(() =>
      Promise.allSettled(Array.from({ length: RACERS }, (_, lane) => churn(lane))),
    );
    const refusal = lanes.find(({ reason }) => reason)?.reason;
    if (!refusal && Date.now() - startedAt > 60_000)
      return "the labels took more than a minute, which shows nothing";
    if (refusal && !/too quickly|content creation|secondary rate limit/i.test(refusal.message)) throw refusal;
    note(
      refusal
        ? `Yes: GitHub stopped it after ${made} labels. ${refusal.message}`
        : `No: ${made} labels came and went within a minute.`,
    );
    if (refusal) await scratch.rest(120);
  },
};
