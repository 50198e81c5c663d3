import type * as Schema from "@octokit/graphql-schema";
import type { FileChange } from "../plan/files.ts";
import type { GitHub } from "./client.ts";
import { type DispatchPayload, sendDispatch } from "./dispatch.ts";
import { failedAs, GitHubError } from "./errors.ts";
import type { Closure, IssueRef } from "./issues.ts";
import type { Label } from "./labels.ts";
import type { User } from "./people.ts";
import type { MergeMethod } from "./pulls.ts";

/** Everything that stepsync writes. GraphQL has no way to send a dispatch. */
export type Write = GraphqlWrite | { kind: "dispatch"; issue: IssueRef; payload: DispatchPayload };

/** Each is one mutation. */
type GraphqlWrite =
  | {
      kind: "create";
      title: string;
      body: string;
      labels: Label[];
      parent: IssueRef | undefined;
      assignee?: User | undefined;
    }
  | {
      kind: "update";
      issue: IssueRef;
      title?: string;
      body?: string;
      state?: Closure | "open";
      original?: IssueRef | undefined;
    }
  | { kind: "close"; issue: IssueRef; closure: Closure }
  | { kind: "label"; issue: IssueRef; labels: Label[] }
  | { kind: "unlabel"; issue: IssueRef; labels: Label[] }
  | { kind: "attach" | "detach"; issue: IssueRef; parent: IssueRef }
  | { kind: "reorder"; issue: IssueRef; parent: IssueRef; side: "after" | "before"; sibling: IssueRef }
  | { kind: "link" | "unlink"; issue: IssueRef; blocker: IssueRef }
  | { kind: "assign" | "unassign"; issue: IssueRef; user: User }
  | { kind: "comment"; issue: IssueRef; body: string }
  | { kind: "edit-comment"; issue: IssueRef; comment: string; body: string }
  /** Posts or edits the comment that holds an adopted issue's marker. */
  | { kind: "section"; issue: IssueRef; comment: string | undefined; body: string }
  | { kind: "delete-comment"; issue: IssueRef; comment: string }
  | { kind: "react"; comment: string; content: "EYES" | "THUMBS_UP" | "CONFUSED" }
  | { kind: "create-label"; name: string; color: string; description: string }
  | { kind: "delete-label"; label: Label }
  | {
      kind: "commit";
      repo: string;
      branch: string;
      head: string;
      headline: string;
      body: string;
      files: FileChange[];
    }
  | { kind: "create-branch"; branch: string; oid: string }
  /** All or none. A branch with no `to` is deleted, and one with `from` must still be there. */
  | { kind: "move-branches"; moves: { branch: string; from?: string; to: string | undefined }[] }
  | { kind: "auto-merge" | "merge-pull"; pull: IssueRef; head: string; method: MergeMethod }
  | { kind: "auto-merge-off"; pull: IssueRef }
  | { kind: "open-pull"; branch: string; base: string; title: string; body: string };

/** What a write made. Which fields are there depends on its kind. */
export interface Made {
  id: string;
  number: number;
  oid: string;
  url: string;
}

/** Each mutation that is sent, with its input as GitHub's published schema has it. */
interface Inputs {
  addAssigneesToAssignable: Schema.AddAssigneesToAssignableInput;
  addBlockedBy: Schema.AddBlockedByInput;
  addComment: Schema.AddCommentInput;
  addLabelsToLabelable: Schema.AddLabelsToLabelableInput;
  addReaction: Schema.AddReactionInput;
  addSubIssue: Schema.AddSubIssueInput;
  closeIssue: Schema.CloseIssueInput;
  createCommitOnBranch: Schema.CreateCommitOnBranchInput;
  createIssue: Schema.CreateIssueInput;
  createLabel: Schema.CreateLabelInput;
  createPullRequest: Schema.CreatePullRequestInput;
  createRef: Schema.CreateRefInput;
  deleteIssueComment: Schema.DeleteIssueCommentInput;
  deleteLabel: Schema.DeleteLabelInput;
  disablePullRequestAutoMerge: Schema.DisablePullRequestAutoMergeInput;
  enablePullRequestAutoMerge: Schema.EnablePullRequestAutoMergeInput;
  mergePullRequest: Schema.MergePullRequestInput;
  removeAssigneesFromAssignable: Schema.RemoveAssigneesFromAssignableInput;
  removeBlockedBy: Schema.RemoveBlockedByInput;
  removeLabelsFromLabelable: Schema.RemoveLabelsFromLabelableInput;
  removeSubIssue: Schema.RemoveSubIssueInput;
  reprioritizeSubIssue: Schema.ReprioritizeSubIssueInput;
  updateIssue: Schema.UpdateIssueInput;
  updateIssueComment: Schema.UpdateIssueCommentInput;
  updateRefs: Schema.UpdateRefsInput;
}

type Mutation = { [Name in keyof Inputs]: [name: Name, input: Inputs[Name], made?: string] }[keyof Inputs];

const REASONS = { completed: "COMPLETED", not_planned: "NOT_PLANNED", duplicate: "DUPLICATE" } as const;

const NO_COMMIT = "0".repeat(40);

function toMutation(write: GraphqlWrite, repositoryId: string): Mutation {
  switch (write.kind) {
    case "create": {
      const { title, body, labels, parent, assignee } = write;
      return [
        "createIssue",
        {
          repositoryId,
          title,
          body,
          labelIds: labels.map(({ id }) => id),
          parentIssueId: parent?.id,
          assigneeIds: assignee && [assignee.id],
        },
        "issue { id number }",
      ];
    }
    case "update": {
      const { issue, title, body, state, original } = write;
      const edit = { id: issue.id, title, body };
      if (!state || state === "open") return ["updateIssue", { ...edit, state: state && "OPEN" }];
      const closed = { stateReason: REASONS[state], duplicateIssueId: original?.id };
      return ["updateIssue", { ...edit, stateInput: { value: "CLOSED", ...closed } }];
    }
    case "close":
      return [
        "closeIssue",
        { issueId: write.issue.id, stateReason: write.closure === "completed" ? "COMPLETED" : "NOT_PLANNED" },
      ];
    case "label":
    case "unlabel": {
      const name = write.kind === "label" ? "addLabelsToLabelable" : "removeLabelsFromLabelable";
      return [name, { labelableId: write.issue.id, labelIds: write.labels.map(({ id }) => id) }];
    }
    case "attach":
      return ["addSubIssue", { issueId: write.parent.id, subIssueId: write.issue.id, replaceParent: true }];
    case "detach":
      return ["removeSubIssue", { issueId: write.parent.id, subIssueId: write.issue.id }];
    case "reorder":
      return [
        "reprioritizeSubIssue",
        { issueId: write.parent.id, subIssueId: write.issue.id, [`${write.side}Id`]: write.sibling.id },
      ];
    case "link":
    case "unlink":
      return [
        write.kind === "link" ? "addBlockedBy" : "removeBlockedBy",
        { issueId: write.issue.id, blockingIssueId: write.blocker.id },
      ];
    case "assign":
    case "unassign":
      return [
        write.kind === "assign" ? "addAssigneesToAssignable" : "removeAssigneesFromAssignable",
        { assignableId: write.issue.id, assigneeIds: [write.user.id] },
      ];
    case "comment":
      return ["addComment", { subjectId: write.issue.id, body: write.body }];
    case "edit-comment":
      return ["updateIssueComment", { id: write.comment, body: write.body }];
    case "section":
      return write.comment
        ? ["updateIssueComment", { id: write.comment, body: write.body }]
        : ["addComment", { subjectId: write.issue.id, body: write.body }, "commentEdge { node { id } }"];
    case "delete-comment":
      return ["deleteIssueComment", { id: write.comment }];
    case "react":
      return ["addReaction", { subjectId: write.comment, content: write.content }];
    case "create-label":
      return [
        "createLabel",
        { repositoryId, name: write.name, color: write.color, description: write.description },
        "label { id }",
      ];
    case "delete-label":
      return ["deleteLabel", { id: write.label.id }];
    case "commit":
      return ["createCommitOnBranch", commitInput(write), "commit { oid url }"];
    case "create-branch":
      return [
        "createRef",
        { repositoryId, name: `refs/heads/${write.branch}`, oid: write.oid },
        "ref { id }",
      ];
    case "move-branches": {
      const refUpdates = write.moves.map(({ branch, from, to = NO_COMMIT }) => ({
        name: `refs/heads/${branch}`,
        beforeOid: from,
        afterOid: to,
        force: true,
      }));
      return ["updateRefs", { repositoryId, refUpdates }];
    }
    case "auto-merge":
    case "merge-pull":
      return [
        write.kind === "auto-merge" ? "enablePullRequestAutoMerge" : "mergePullRequest",
        { pullRequestId: write.pull.id, expectedHeadOid: write.head, mergeMethod: write.method },
      ];
    case "auto-merge-off":
      return ["disablePullRequestAutoMerge", { pullRequestId: write.pull.id }];
    case "open-pull": {
      const { branch, base, title, body } = write;
      return [
        "createPullRequest",
        { repositoryId, headRefName: branch, baseRefName: base, title, body },
        "pullRequest { id number }",
      ];
    }
  }
}

const commitInput = ({
  repo,
  branch,
  head,
  headline,
  body,
  files,
}: Write & { kind: "commit" }): Schema.CreateCommitOnBranchInput => ({
  branch: { repositoryNameWithOwner: repo, branchName: branch },
  expectedHeadOid: head,
  message: { headline, body },
  fileChanges: {
    additions: files.flatMap(({ path, text }) =>
      text === undefined ? [] : { path, contents: Buffer.from(text).toString("base64") },
    ),
    deletions: files.flatMap(({ path, text }) => (text === undefined ? { path } : [])),
  },
});

/**
 * Sends the writes once: any dispatches, and then the rest in one request. A batch is no transaction,
 * so each has its own outcome.
 */
export async function sendWrites(
  github: GitHub,
  repositoryId: string,
  writes: Write[],
): Promise<(Made | GitHubError)[]> {
  const dispatched: (Made | GitHubError)[] = [];
  for (const { payload } of writes.filter((write) => write.kind === "dispatch"))
    dispatched.push((await sendDispatch(github, payload)) ?? ({} as Made));
  const rest = writes.filter((write) => write.kind !== "dispatch");
  const mutated = rest.length > 0 ? await sendMutations(github, repositoryId, rest) : [];
  return writes.flatMap(({ kind }) => (kind === "dispatch" ? dispatched : mutated).splice(0, 1));
}

async function sendMutations(
  github: GitHub,
  repositoryId: string,
  writes: GraphqlWrite[],
): Promise<(Made | GitHubError)[]> {
  const mutations = writes.map((write) => toMutation(write, repositoryId));
  const parameters = mutations.map(
    ([name], index) => `$w${index}: ${name.charAt(0).toUpperCase()}${name.slice(1)}Input!`,
  );
  const fields = mutations.map(
    ([name, , made], index) =>
      `w${index}: ${name}(input: $w${index}) { ${made ? `made: ${made}` : "clientMutationId"} }`,
  );
  const variables = Object.fromEntries(mutations.map(([, input], index) => [`w${index}`, input]));
  const { data, errors } = await github
    .graphql(`mutation(${parameters.join(", ")}) { ${fields.join("\n")} }`, variables)
    .catch((thrown: unknown) => {
      throw failedAs(thrown, "refused") ? blameStateInput(github, writes, thrown) : thrown;
    });
  for (const { error } of errors) github.adaptTo(error);

  // An error in the document itself has no path, or one that starts with the operation.
  const general = errors.find(({ path }) => !/^w\d+$/.test(String(path[0])));
  return writes.map((write, index) => {
    const result = data?.[`w${index}`] as { made?: (Made & { node?: Made }) | null } | null | undefined;
    const own = errors.find(({ path }) => path[0] === `w${index}`);
    if (own) return blameStateInput(github, [write], own.error);
    if (result) return result.made?.node ?? result.made ?? ({} as Made);
    if (general) return blameStateInput(github, writes, general.error);
    return new GitHubError("uncertain", "GitHub did not say whether a write landed.");
  });
}

/**
 * `stateInput` closes and edits an issue in one write. It is new, and we cannot know every way in which a
 * server may refuse it, so after any refusal the rest of the run closes issues with `closeIssue`.
 */
function blameStateInput(github: GitHub, refused: Write[], error: GitHubError): GitHubError {
  const usedIt = refused.some((write) => write.kind === "update" && write.state && write.state !== "open");
  if (!usedIt || !["refused", "forbidden", "unsupported"].includes(error.kind)) return error;
  github.features.stateInput = false;
  return new GitHubError("unsupported", error.message);
}

/** A write in a few words, for logs and dry runs. */
export function describeWrite(write: Write): string {
  const name = ({ number }: IssueRef): string => (number > 0 ? `#${number}` : "a new issue");
  if (write.kind === "create") return `create issue "${write.title}"`;
  if (write.kind === "create-label") return `create label ${write.name}`;
  if (write.kind === "delete-label") return `delete label ${write.label.name}`;
  if (write.kind === "update" && write.state)
    return `${write.state === "open" ? "reopen" : "close"} ${name(write.issue)}`;
  if (write.kind === "section")
    return `${write.comment ? "update the" : "post a"} comment on ${name(write.issue)}`;
  if (write.kind === "edit-comment" || write.kind === "delete-comment")
    return `${write.kind.replace("-comment", "")} stepsync's comment on ${name(write.issue)}`;
  if (write.kind === "dispatch") return `start an agent for ${name(write.issue)}`;
  if (write.kind === "commit") return `commit "${write.headline}" to ${write.branch}`;
  if ("labels" in write)
    return `${write.kind} ${name(write.issue)}: ${write.labels.map((label) => label.name).join(", ")}`;
  if ("blocker" in write) return `${write.kind} ${name(write.issue)}, blocked by ${name(write.blocker)}`;
  if (write.kind === "move-branches")
    return `${write.moves[0]?.to ? "move" : "delete"} branch ${write.moves[0]?.branch}`;
  if ("pull" in write) return `${write.kind.replace("-pull", "")} ${name(write.pull)}`;
  const verb = write.kind.replace("-", " ");
  return "issue" in write
    ? `${verb} ${name(write.issue)}`
    : "branch" in write
      ? `${verb} ${write.branch}`
      : verb;
}
