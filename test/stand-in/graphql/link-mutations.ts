import { addBlockedBy, addSubIssue, moveSubIssue, removeBlockedBy, removeSubIssue } from "../model/links.ts";
import { issueAt, issueAtIfAny, type Mutations } from "./inputs.ts";
import { rejectOthers } from "./resolvers.ts";

export const linkMutations: Mutations = {
  addSubIssue(caller, { issueId, subIssueId, replaceParent, ...others }) {
    rejectOthers("addSubIssue", others);
    const [issue, subIssue] = [issueAt(caller, issueId), issueAt(caller, subIssueId ?? "")];
    addSubIssue(caller, issue, subIssue, replaceParent);
    return { issue, subIssue };
  },
  removeSubIssue(caller, { issueId, subIssueId }) {
    const [issue, subIssue] = [issueAt(caller, issueId), issueAt(caller, subIssueId)];
    removeSubIssue(caller, issue, subIssue);
    return { issue, subIssue };
  },
  reprioritizeSubIssue(caller, { issueId, subIssueId, afterId, beforeId }) {
    const issue = issueAt(caller, issueId);
    const to = { after: issueAtIfAny(caller, afterId), before: issueAtIfAny(caller, beforeId) };
    moveSubIssue(caller, issue, issueAt(caller, subIssueId), to);
    return { issue };
  },
  addBlockedBy(caller, { issueId, blockingIssueId }) {
    const [issue, blockingIssue] = [issueAt(caller, issueId), issueAt(caller, blockingIssueId)];
    addBlockedBy(caller, issue, blockingIssue);
    return { issue, blockingIssue };
  },
  removeBlockedBy(caller, { issueId, blockingIssueId }) {
    const [issue, blockingIssue] = [issueAt(caller, issueId), issueAt(caller, blockingIssueId)];
    removeBlockedBy(caller, issue, blockingIssue);
    return { issue, blockingIssue };
  },
};
