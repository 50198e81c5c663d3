import { markerOf } from "../support/marker.ts";
import { isMirrored, liveAmong, mismatchOf } from "./oracle.ts";
import { readPlans } from "./plan.ts";
import { mirrored } from "./witness.ts";

export const METHODS = ["squash", "merge", "rebase"];
const OURS = "refs/heads/stepsync-commands/";

/** What people do about a protected default branch, and about the pull requests that gather commands for it. */
export function protection(repo, witness, kind) {
  const maintainer = repo.as("admin-maintainer");
  const ourBranches = () =>
    Object.keys(repo.refs()).flatMap((ref) => (ref.startsWith(OURS) ? ref.slice("refs/heads/".length) : []));
  const pullOf = (branch) => repo.pulls().find(({ state, head }) => state === "open" && head === branch);
  const withBranch = (act) => (index, option?) => {
    const branches = ourBranches();
    if (branches.length > 0) act(branches[index % branches.length], option);
  };
  const wasMerged = (tip) => repo.pulls().some(({ state, headOid }) => state === "merged" && headOid === tip);
  let branches = 0;

  function mergeBranch(branch, method) {
    if (!repo.mergeable(branch) || repo.changedPaths(branch).length === 0) return;
    // Nothing can keep a person from merging again what has been merged, before a run has deleted the branch.
    if (wasMerged(repo.head(branch))) return;
    const [head, { number }] = [repo.head(), pullOf(branch) ?? maintainer.openPull({ head: branch })];
    try {
      maintainer.merge(number, { method });
    } catch (thrown) {
      // A rebase can conflict where a merge does not.
      if (method !== "rebase") throw thrown;
      maintainer.merge(number, { method: "squash" });
    }
    witness.noteCommit(head, repo.head());
  }

  /** By the commands' own word, which the comparison of the issues then puts to the test. */
  const holdsOnlyProgress = (branch) => {
    const onMain = new Set(repo.commits().map(({ oid }) => oid));
    return repo
      .commits(branch)
      .every(({ oid, message }) => onMain.has(oid) || !message.includes('"waits":true'));
  };

  const guard = {
    isOn: false,
    /** A branch was deleted that no pull request or tracking issue knew of, so nothing leads to its commands. */
    branchVanished: false,
    /** A tracking issue, or the label that leads to them, was deleted. */
    trackingLost: false,
    turnOn() {
      guard.isOn = true;
      repo.protect("ruleset", { bypass: kind === "app bypasses" ? ["stepsync[bot]"] : [] });
      repo.settings.workflowsMayOpenPullRequests = kind !== "no pulls";
    },
    merge(files, method, body = "") {
      const branch = `work-${++branches}`;
      maintainer.push(files, { branch });
      maintainer.merge(maintainer.openPull({ head: branch, body }).number, { method });
    },
    /** Gets a change onto the default branch, in whatever way that takes. */
    land: (files, method) =>
      guard.isOn ? guard.merge({ ...files, notes: `${branches}` }, method) : maintainer.push(files),
    mergeOurs: withBranch(mergeBranch),
    closeOurs: withBranch((branch, deleting) => {
      const pull = pullOf(branch);
      if (!pull) return;
      maintainer.close(pull.number);
      if (!deleting) return;
      maintainer.deleteBranch(branch);
      guard.branchVanished ||= !repo.issues().some(({ body }) => markerOf(body)?.pull === pull.number);
    }),
    pushToOurs: withBranch((branch) => maintainer.push({ "theirs.txt": `${++branches}` }, { branch })),

    /** The last invariant: each of our pull requests can be merged, and merging progress changes no issue. */
    async mergeEverything(settle) {
      const live = () => liveAmong(mirrored(repo), readPlans(repo), guard);
      const knownApps = () => live().flatMap(({ marker }) => marker.apps ?? []).length;
      const early = mismatchOf(
        readPlans(repo).filter((plan) => isMirrored(plan, live())),
        live(),
      );
      if (early) witness.report(`Before merging: ${early}`);
      for (const branch of ourBranches()) {
        if (!ourBranches().includes(branch)) continue;
        if (!repo.mergeable(branch)) witness.report(`${branch} cannot be merged.`);
        const mustStay = holdsOnlyProgress(branch) && pullOf(branch);
        const [before, appsBefore] = [JSON.stringify(repo.issues()), knownApps()];
        mergeBranch(branch, METHODS[branches % METHODS.length]);
        await settle();
        // The App signs the tracking issue the first time that it writes, whatever the occasion.
        if (mustStay && knownApps() === appsBefore && JSON.stringify(repo.issues()) !== before)
          witness.report(`Merging ${branch} changed an issue.`);
      }
      const left = Object.keys(repo.refs()).filter((ref) => /stepsync-(commands|replay)/.test(ref));
      if (left.length > 0) witness.report(`${left} stayed behind.`);
    },
  };
  return guard;
}
