import type { Draft } from "../../../shared/commands/draft.ts";
import { commitMessage, type Occasion } from "../../../shared/loop/commit-message.ts";
import { oneLine } from "../../../shared/loop/record.ts";
import { throughLinks } from "../../../shared/plan/files.ts";
import { redacted } from "../../../shared/verify/secrets.ts";
import type { Landing } from "../journal.ts";
import type { Loop } from "../loop.ts";
import type { Checkout } from "./checkout.ts";
import { offerToHooks, type Proposal, runHook } from "./hooks.ts";
import { withPlansOf } from "./merge.ts";
import { WorkingCopy } from "./working-copy.ts";

/** Where the branch and the plans go next. */
export type Advance = Omit<Landing, "shown">;

/** Signing and pushing are the two things that git needs the user's credentials for. */
const withCredentials = ({ setup }: Loop): Checkout => setup.home.with(setup.terminal.env);

/** `tree` with the draft's changes. They quote agents and commands, which may have printed a secret. */
export function propose(loop: Loop, tree: string, draft: Draft, occasion: Occasion): Proposal {
  const { home, options } = loop.setup;
  const { plan, plans } = loop.journal;
  const changes = throughLinks(draft.files, draft.changes).map(({ path, text }) => ({
    path,
    text: text && redacted(text, loop.secrets, () => home.ask("cat-file", "blob", `${plans}:${path}`) ?? ""),
  }));
  const body = redacted(occasion.body ?? "", loop.secrets);
  return {
    tree: home.withTexts(tree, changes),
    message: commitMessage(options.commitMessage, plan, { ...occasion, body }),
  };
}

/** Commits what the hooks have accepted, on top of the loop's tip. No branch moves. */
export function commitAccepted(loop: Loop, { tree, message }: Proposal): Advance {
  const signs = loop.setup.home.ask("config", "--type=bool", "commit.gpgSign") === "true";
  const tip = withCredentials(loop).commit(tree, loop.journal.tip, message, ...(signs ? ["--gpg-sign"] : []));
  return { tip, plans: tip };
}

/** Commits a change to the plans alone. If the hooks refuse it, it waits for the next commit that they take. */
export async function commitPlans(loop: Loop, copy: WorkingCopy, offer: Proposal): Promise<Advance> {
  const { home } = loop.setup;
  const { tip } = loop.journal;
  const answer = await offerToHooks(loop, copy, offer);
  if (!answer.refusal) return commitAccepted(loop, answer);
  if (home.changedPaths(offer.tree, answer.tree).length > 0)
    loop.notices.add(`What changed while the hooks refused a commit is at ${home.keep(copy.shown)}.`);
  const { workspace } = await loop.draft();
  const plans = home.commit(withPlansOf(home, workspace, offer.tree, tip), tip, offer.message);
  home.keep(plans);
  loop.say(oneLine(`The plan's changes are not committed: ${answer.refusal}`));
  return { tip, plans };
}

/** Moves the loop's branch and work tree on. It is noted first, so that a loop that takes over can finish it. */
export async function land(loop: Loop, home: WorkingCopy, advance: Advance): Promise<void> {
  loop.save({ landing: { ...advance, shown: home.shown } });
  await finishLanding(loop, home);
}

export async function finishLanding(loop: Loop, copy?: WorkingCopy): Promise<void> {
  const { home, signal } = loop.setup;
  const { landing, tip: before } = loop.journal;
  if (!landing) return;
  const { shown, tip, plans } = landing;
  const workingCopy = copy ?? new WorkingCopy(loop, home, shown);
  workingCopy.show(plans);
  await workingCopy.setHead(tip);
  loop.save({ tip, plans, landing: undefined, busySince: undefined });
  if (tip !== before && !signal.aborted) await runHook(loop, "post-commit", { cwd: home.folder });
}

/** Commits a change to the plan that no run made. */
export async function landDraft(loop: Loop, draft: Draft, occasion: Occasion): Promise<void> {
  const copy = new WorkingCopy(loop);
  await land(loop, copy, await commitPlans(loop, copy, propose(loop, loop.journal.plans, draft, occasion)));
}

/** A push that fails is no reason to stop working. Returns why it did. */
export async function push(loop: Loop): Promise<string | undefined> {
  const { home } = loop.setup;
  const { branch, tip } = loop.journal;
  const ref = `refs/heads/${branch}`;
  const known = home.commitOf(`refs/remotes/origin/${branch}`) ?? "0".repeat(tip.length);
  const refusal = await runHook(loop, "pre-push", {
    cwd: home.folder,
    args: ["origin", home.ask("remote", "get-url", "--push", "origin")?.replace(/(?<=\/\/)[^/]*@/, "") ?? ""],
    input: known === tip ? "" : `${ref} ${tip} ${ref} ${known}\n`,
  });
  if (refusal) return `The push failed: ${oneLine(refusal)}`;
  const flags = ["--quiet", "--no-follow-tags", "--recurse-submodules=no"];
  const { status, stderr, error } = withCredentials(loop).attempt([
    "push",
    ...flags,
    "origin",
    `${tip}:${ref}`,
  ]);
  return status === 0 ? undefined : `The push failed: ${oneLine(error?.message ?? stderr.toString())}`;
}
