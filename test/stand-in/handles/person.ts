import { authorize } from "../model/access.ts";
import { enableAutoMerge } from "../model/auto-merge.ts";
import { createCheckRun, rerunChecks } from "../model/checks.ts";
import { addComment, addReaction, deleteComment, editComment } from "../model/comments.ts";
import { branchTip, findCommit, identityOf, writeCommit, writeFiles } from "../model/commits.ts";
import { deleteIssue, transferIssue } from "../model/departures.ts";
import { closeIssue, editIssue, reopenIssue, setAssignees, setLocked } from "../model/issues.ts";
import {
  addLabels,
  createLabel,
  deleteLabel,
  findLabel,
  type LabelFields,
  labelsNamed,
  removeLabels,
  updateLabel,
} from "../model/labels.ts";
import {
  addBlockedBy,
  addSubIssue,
  openIssueUnder,
  removeBlockedBy,
  removeSubIssue,
} from "../model/links.ts";
import { enqueuePull } from "../model/merge-queue.ts";
import { type MergeOptions, mergePull } from "../model/merges.ts";
import { isPull } from "../model/pull-state.ts";
import { approvePull, type NewPull, openPull, reopenPull } from "../model/pulls.ts";
import { createRef, deleteRef, noticeOutsidePushes, updateRef } from "../model/refs.ts";
import { found } from "../model/refusal.ts";
import { findRepo, forkOf } from "../model/repositories.ts";
import type { Caller, CloseReason, Comment, Repo } from "../model/types.ts";
import type { Files } from "../options.ts";
import { commentView, issueView } from "./views.ts";

export interface PushOptions {
  /** Default: the default branch. */
  branch?: string;
  message?: string;
  /** The commit's parent. Default: the branch's tip or, for a new branch, the default branch's. */
  from?: string;
  force?: boolean;
  /** The login that the commit names as its author and committer. Default: whoever pushes. */
  author?: string;
  /** Push to this person's fork, which is made on first use. */
  fork?: boolean;
}

/** Someone at a browser or at git: held to permissions and sizes, but neither rate limited nor logged. */
export function person(caller: Caller, repo: Repo) {
  const { world } = caller;
  const issue = (number: number) => found(repo.issues.get(number));
  const label = (name: string) => found(findLabel(repo, name));
  const comment = ({ id }: { id: number }) => found(world.byId<Comment>("IssueComment", id));
  const fresh = () => {
    noticeOutsidePushes(world, repo);
    return repo;
  };
  const pull = (number: number) => {
    const request = found(fresh().issues.get(number));
    return found(isPull(request) ? request : null);
  };

  return {
    login: caller.account.login,

    /** Commits and pushes, and gives the commit's id. */
    push(
      files: Files,
      { branch = repo.defaultBranch, message = "Update files", from, force, fork, author }: PushOptions = {},
    ) {
      const target = fork ? forkOf(caller, fresh()) : fresh();
      authorize(caller, target, "write");
      const tip = branchTip(target, branch);
      const parent = from ? found(findCommit(repo, from)) : (tip ?? branchTip(repo, repo.defaultBranch));
      const named = author ? identityOf({ world, account: world.account(author) }) : undefined;
      const oid = writeCommit(
        caller,
        target,
        writeFiles(target, parent, files),
        parent ? [parent] : [],
        message,
        { author: named, committer: named },
      );
      (tip ? updateRef : createRef)(caller, target, `refs/heads/${branch}`, oid, force);
      return oid;
    },
    deleteBranch: (branch: string) => deleteRef(caller, fresh(), `refs/heads/${branch}`),
    openPull({ fork, ...fields }: Partial<NewPull> & { head: string; fork?: boolean }) {
      const head = fork ? `${caller.account.login}:${fields.head}` : fields.head;
      return issueView(
        openPull(caller, fresh(), { title: fields.head, base: repo.defaultBranch, ...fields, head }),
      );
    },
    approve: (number: number) => approvePull(caller, pull(number)),
    merge: (number: number, options?: MergeOptions) => mergePull(caller, pull(number), options),
    autoMerge: (number: number, options?: MergeOptions) => enableAutoMerge(caller, pull(number), options),
    enqueue: (number: number) => enqueuePull(caller, pull(number)),

    /** Reports a finished check, which takes an App's or a workflow's token. */
    check: (name: string, ref: string, conclusion = "success") =>
      void createCheckRun(caller, repo, { name, head_sha: found(findCommit(fresh(), ref)), conclusion }),
    rerun: ({ id }: { id: number }, what: "check_run" | "check_suite" = "check_run") =>
      rerunChecks(caller, repo, found(repo.checkRuns.find((run) => run.id === id)), what),

    openIssue({
      labels = [],
      parent,
      ...wording
    }: {
      title: string;
      body?: string;
      labels?: string[];
      parent?: number;
    }) {
      const fields = { ...wording, labels: labelsNamed(caller, repo, labels) };
      return issueView(openIssueUnder(caller, repo, fields, parent ? issue(parent) : undefined));
    },
    edit: (number: number, wording: { title?: string; body?: string }) =>
      editIssue(caller, issue(number), wording),
    close: (number: number, reason?: CloseReason) => closeIssue(caller, issue(number), reason),
    reopen(number: number) {
      const closed = issue(number);
      return isPull(closed) ? reopenPull(caller, closed) : reopenIssue(caller, closed);
    },
    assign: (number: number, login: string) =>
      setAssignees(caller, issue(number), [...issue(number).assignees, world.account(login)]),
    unassign: (number: number, login: string) =>
      setAssignees(
        caller,
        issue(number),
        issue(number).assignees.filter((user) => user !== world.account(login)),
      ),
    setMilestone(number: number, title: string) {
      authorize(caller, repo, "triage");
      issue(number).milestone = title;
    },
    lock: (number: number) => setLocked(caller, issue(number), true),
    unlock: (number: number) => setLocked(caller, issue(number), false),
    deleteIssue: (number: number) => deleteIssue(caller, issue(number)),
    transfer: (number: number, to: string) =>
      issueView(transferIssue(caller, issue(number), findRepo(caller, to))),

    comment: (number: number, body: string) => commentView(addComment(caller, issue(number), body)),
    editComment: (which: { id: number }, body: string) => editComment(caller, comment(which), body),
    deleteComment: (which: { id: number }) => deleteComment(caller, comment(which)),
    react: (which: { id: number }, content: string) => void addReaction(caller, comment(which), content),

    label: (number: number, ...names: string[]) =>
      addLabels(caller, issue(number), labelsNamed(caller, repo, names)),
    unlabel: (number: number, ...names: string[]) => removeLabels(caller, issue(number), names.map(label)),
    createLabel: (name: string, fields?: LabelFields) =>
      createLabel(caller, repo, { ...fields, name }).nodeId,
    renameLabel: (from: string, name: string) => updateLabel(caller, label(from), { name }),
    archiveLabel: (name: string) => updateLabel(caller, label(name), { archived: true }),
    deleteLabel: (name: string) => deleteLabel(caller, label(name)),

    attach: (parent: number, child: number) => addSubIssue(caller, issue(parent), issue(child), true),
    detach: (child: number) => removeSubIssue(caller, found(issue(child).parent), issue(child)),
    block: (number: number, by: number) => addBlockedBy(caller, issue(number), issue(by)),
    unblock: (number: number, by: number) => removeBlockedBy(caller, issue(number), issue(by)),
  };
}
