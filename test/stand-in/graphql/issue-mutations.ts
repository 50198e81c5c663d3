import { deleteIssue } from "../model/departures.ts";
import { closeIssue, editIssue, reopenIssue, setAssignees } from "../model/issues.ts";
import { setLabels } from "../model/labels.ts";
import { openIssueUnder } from "../model/links.ts";
import type { Caller, CloseReason, Issue, Repo } from "../model/types.ts";
import { issueAt, issueAtIfAny, labelsAt, type Mutations, threadAt, usersAt } from "./inputs.ts";
import { type Arguments, lookUp, rejectOthers } from "./resolvers.ts";

function close(caller: Caller, issue: Issue, { stateReason, duplicateIssueId }: Arguments): void {
  const reason: CloseReason | undefined = stateReason?.toLowerCase();
  closeIssue(caller, issue, reason, issueAtIfAny(caller, duplicateIssueId));
}

export const issueMutations: Mutations = {
  createIssue(caller, { repositoryId, title, body, labelIds, assigneeIds, parentIssueId, ...others }) {
    rejectOthers("createIssue", others);
    const repo = lookUp<Repo>(caller, repositoryId, "Repository");
    const fields = {
      title,
      body,
      labels: labelsAt(caller, labelIds),
      assignees: usersAt(caller, assigneeIds),
    };
    return { issue: openIssueUnder(caller, repo, fields, issueAtIfAny(caller, parentIssueId)) };
  },
  updateIssue(caller, { id, title, body, state, stateInput, labelIds, assigneeIds, ...others }) {
    rejectOthers("updateIssue", others);
    const issue = issueAt(caller, id);
    const [labels, assignees] = [labelsAt(caller, labelIds), usersAt(caller, assigneeIds)];
    editIssue(caller, issue, { title, body });
    if (labelIds) setLabels(caller, issue, labels);
    if (assigneeIds) setAssignees(caller, issue, assignees);
    if ((stateInput?.value ?? state) === "CLOSED") close(caller, issue, stateInput ?? {});
    if ((stateInput?.value ?? state) === "OPEN") reopenIssue(caller, issue);
    return { issue, actor: caller.account };
  },
  closeIssue(caller, input) {
    const issue = issueAt(caller, input.issueId);
    close(caller, issue, input);
    return { issue };
  },
  reopenIssue(caller, { issueId }) {
    const issue = issueAt(caller, issueId);
    reopenIssue(caller, issue);
    return { issue };
  },
  deleteIssue(caller, { issueId }) {
    const issue = issueAt(caller, issueId);
    deleteIssue(caller, issue);
    return { repository: issue.repo };
  },
  addAssigneesToAssignable(caller, { assignableId, assigneeIds, ...others }) {
    rejectOthers("addAssigneesToAssignable", others);
    const assignable = threadAt(caller, assignableId);
    setAssignees(caller, assignable, [...assignable.assignees, ...usersAt(caller, assigneeIds)]);
    return { assignable };
  },
  removeAssigneesFromAssignable(caller, { assignableId, assigneeIds }) {
    const [assignable, removed] = [threadAt(caller, assignableId), usersAt(caller, assigneeIds)];
    setAssignees(
      caller,
      assignable,
      assignable.assignees.filter((user) => !removed.includes(user)),
    );
    return { assignable };
  },
};
