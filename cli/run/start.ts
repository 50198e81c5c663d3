import { setTimeout as sleep } from "node:timers/promises";
import { newPlanPath } from "../../shared/commands/plans.ts";
import { Refusal, UsageError } from "../../shared/commands/refusal.ts";
import { commitMessage } from "../../shared/loop/commit-message.ts";
import { foldersAbove } from "../../shared/plan/files.ts";
import { idFromName } from "../../shared/plan/names.ts";
import { planFileNamed, sameName } from "../../shared/plan/workspace.ts";
import { quoted } from "../../shared/render/command-words.ts";
import { code, line } from "../../shared/render/text.ts";
import { GRACE_MS } from "../../shared/verify/guard.ts";
import { runCheck } from "../../shared/verify/shell.ts";
import { USUAL_DEFAULTS } from "../git-history.ts";
import { openDraft } from "../local.ts";
import type { Checkout } from "./git/checkout.ts";
import { ignoredPaths, ignoreRules } from "./git/ignored.ts";
import { definesPlans } from "./git/merge.ts";
import { takeSnapshot } from "./git/snapshot.ts";
import { isUnsettled, type Journal, readJournal } from "./journal.ts";
import { isAlive, Loop, type Setup } from "./loop.ts";
import type { RunArgs } from "./options.ts";

/** Takes over from a loop that left something unjudged, or starts afresh from a clean work tree. */
export async function startLoop(setup: Setup, args: RunArgs): Promise<Loop> {
  const { home, folder } = setup;
  refuseUnfit(setup);
  await refuseBrokenSandbox(setup);
  const earlier = readJournal(folder);
  if (earlier && isUnsettled(earlier)) return takeOver(setup, earlier, args);

  const pendingPlans = earlier && earlier.plans !== earlier.tip && earlier.tip === home.commitOf("HEAD");
  refuseUncommitted(home, earlier, pendingPlans ? home.changedPaths(earlier.tip, earlier.plans) : []);
  const { plan, goal, notice } = await choose(setup, args, pendingPlans === true);
  // Read before the switch, since the branch may have other rules.
  const ignored = ignoredPaths(home, earlier);
  const branch = chooseBranch(setup, plan);
  const tip = home.git("rev-parse", "HEAD");
  const same = earlier?.branch === branch ? earlier : undefined;
  const loop = new Loop(setup, {
    plan,
    branch,
    tip,
    plans: same?.tip === tip ? same.plans : tip,
    runs: [],
    guards: [],
    tallies: same?.tallies ?? {},
    refused: same?.refused ?? {},
    hooksFolder: home.hooksFolder,
    ...ignored,
    ignoreRules: ignoreRules(home),
    ignoredOutputs: [],
    uncommitted: [],
    leftOut: same?.leftOut ?? [],
  });
  const { workspace } = await loop.draft();
  // What still differs is what `git status` does not show: edits in submodules, and in files it overlooks.
  const { commit, leftOut } = takeSnapshot(loop, home);
  const hidden = home.changedPaths(loop.journal.plans, commit);
  const hiddenPlan = pendingPlans ? undefined : hidden.find((path) => definesPlans(workspace, path));
  if (hiddenPlan)
    throw new Refusal(`${hiddenPlan} has changes that git is told to overlook. Commit them first.`);
  loop.leaveOutsideWork(workspace, [...hidden, ...leftOut.keys()]);

  // The branch may be an earlier loop's, with the plan on it.
  loop.save({ goal: workspace.planFiles.some(({ name }) => name === plan) ? undefined : goal });
  loop.say(`Working on "${plan}", on the branch ${branch}.`);
  if (notice) loop.say(notice);
  return loop;
}

/** What the last loop left uncommitted, and said so, does not stop the next. */
function refuseUncommitted(home: Checkout, earlier: Journal | undefined, plans: string[]): void {
  const { ignored = [], uncommitted = [], leftOut = [] } = earlier ?? {};
  const known = new Set([
    ...plans,
    ...ignored,
    ...uncommitted.map(([path]) => path),
    ...leftOut.map(({ path }) => path),
  ]);
  const isKnown = (path: string): boolean => [...foldersAbove(path), path].some((each) => known.has(each));
  const changes = home.status("-uall").filter((row) => !/^[ ?]/.test(row) || !isKnown(row.slice(3)));
  if (changes.length > 0)
    throw new Refusal(
      "The work tree has uncommitted changes. Commit or stash them first:",
      ...changes.slice(0, 10),
    );
}

/** Otherwise every claim would fail, and the agent would be blamed. */
async function refuseBrokenSandbox({ folder, options: { sandbox }, terminal }: Setup): Promise<void> {
  const failure = sandbox && (await runCheck("true", { cwd: folder, env: terminal.env, sandbox }));
  // An agent that is not installed has a message of its own.
  if (!failure || failure.startsWith("ended with exit code 127")) return;
  throw new Refusal(
    `The agent's sandbox, for verify commands and hooks, ${failure.trim()}`,
    "Update the agent, or add --no-sandbox to run them with your own rights.",
  );
}

function refuseUnfit({ home, options }: Setup): void {
  if (!home.ask("var", "GIT_COMMITTER_IDENT"))
    throw new Refusal("git does not know who you are, so it cannot commit. Set user.name and user.email.");
  if (options.push && !home.ask("remote", "get-url", "origin"))
    throw new Refusal('There is no remote "origin" to push to. Add one, or leave out --push.');
  if (options.parallel > 1 && /^git version 2\.([12]?\d|3[0-7])\./.test(home.git("--version")))
    throw new Refusal("--parallel needs git 2.38 or later. Update git, or leave it out.");
}

async function takeOver(setup: Setup, journal: Journal, { plan }: RunArgs): Promise<Loop> {
  if (plan !== undefined && !sameName(plan, journal.plan)) {
    throw new Refusal(
      line`A loop on "${journal.plan}" was cut off here. First let it settle, with ${code(`--plan ${quoted(journal.plan)}`)}.`,
    );
  }
  const loop = new Loop(setup, { ...journal, ...ignoredPaths(setup.home, journal) });
  loop.say(`Resuming "${journal.plan}", on the branch ${journal.branch}.`);
  // Its guards are ending its agents. The wait is bounded because their ids may have been reused.
  for (let waited = 0; waited < 2 * GRACE_MS && journal.guards.some(isAlive); waited += 20) await sleep(20);
  return loop;
}

/** The plan to work on, and its goal if it is yet to be written. */
async function choose(
  { home, terminal }: Setup,
  args: RunArgs,
  awaitsCommit: boolean,
): Promise<{ plan: string; goal?: string; notice?: string }> {
  const draft = await openDraft(home.folder, terminal);
  const { planFiles, plans } = draft.workspace;
  const goal = args.goal?.trim();
  draft.planOption = args.plan;
  let notice: string | undefined;
  if (goal) {
    const name = args.plan ?? idFromName(goal, draft.workspace.archive);
    const nothingToDo = plans.filter(({ done, total }) => done === total).length === planFiles.length;
    if (planFileNamed(draft.workspace, name)) draft.planOption = name;
    else if (args.plan === undefined && !nothingToDo)
      notice = "There is a plan already, so --goal is not used. For a new plan, add --plan NEW-NAME.";
    else {
      // It refuses a name that no file can have, before a branch is made for it.
      newPlanPath(name);
      return { plan: name, goal };
    }
  } else if (planFiles.length === 0) {
    throw new UsageError(line`There is no plan. To have the agent write one, add ${code('--goal "TEXT"')}.`);
  }

  const { name, path, file } = draft.plan();
  if (file.format !== "project")
    throw new Refusal(
      line`${path} cannot hold checkpoints. First make it a plan with ${code("stepsync import")}.`,
    );
  if (!awaitsCommit && !home.ask("--literal-pathspecs", "ls-files", "--", draft.files.realPath(path)))
    throw new Refusal(line`git ignores ${path}. Add it with ${code("git add --force")}, and commit it.`);
  return { plan: name, ...(notice && { notice }) };
}

/** The present branch, unless that is the default one or none: then the plan's own, which it switches to. */
function chooseBranch({ home, options, terminal }: Setup, plan: string): string {
  if (!home.commitOf("HEAD")) {
    const message = commitMessage(options.commitMessage, plan, { subject: "start the repository" });
    home.with(terminal.env).git("commit", "--quiet", "--allow-empty", "--message", message);
  }
  const remoteDefault = home
    .ask("symbolic-ref", "--short", "refs/remotes/origin/HEAD")
    ?.replace(/^origin\//, "");
  const defaults = [remoteDefault, home.ask("config", "init.defaultBranch"), ...USUAL_DEFAULTS];
  const { branch } = home;
  if (branch && !defaults.includes(branch)) return branch;

  const fitsABranch = home.ask("check-ref-format", "--branch", `stepsync/${plan}`);
  const own = `stepsync/${fitsABranch ? plan : idFromName(plan, new Set())}`;
  const earlier = home.commitOf(`refs/heads/${own}`);
  // Resetting a branch that HEAD contains loses nothing.
  if (!earlier || home.contains("HEAD", earlier)) home.git("switch", "--quiet", "--force-create", own);
  else if (home.contains(earlier, "HEAD")) home.git("switch", "--quiet", "--no-overwrite-ignore", own);
  else {
    throw new Refusal(
      line`The branch ${own} has work that is not here. Go on with it after ${code(`git switch ${own}`)}, or delete it.`,
    );
  }
  return own;
}
