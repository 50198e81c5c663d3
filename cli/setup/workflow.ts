import { BRANCH_FOLDER } from "../../shared/pending/branch-name.ts";
import type { Files } from "../../shared/plan/files.ts";
import { ADOPTED, AWAITED, PLAN } from "../../shared/render/labels.ts";

const WORKFLOWS = ".github/workflows";
export const WORKFLOW_PATH = `${WORKFLOWS}/stepsync.yml`;
export const SCHEDULE_PATH = `${WORKFLOWS}/stepsync-schedule.yml`;

/** The paths of all the repository's workflows, ours among them. */
export const workflowPaths = (files: Files): string[] =>
  files
    .list(WORKFLOWS)
    .filter((name) => /\.ya?ml$/.test(name))
    .map((name) => `${WORKFLOWS}/${name}`);

/** Where `init` copies the Action to. */
export const ACTION_FOLDER = ".github/actions/stepsync";

export const PERMISSIONS = ["contents", "issues", "pull-requests"];

// On `pull_request` this is the pull request's own copy, which is safe only because GitHub gives a
// fork's run a read-only token. On every other event it is code that someone with write access pushed.
const COPIED_ACTION = `- uses: actions/checkout@v5
        with:
          sparse-checkout: ${ACTION_FOLDER}
          persist-credentials: false
      - uses: ./${ACTION_FOLDER}`;

/** The lines under a job's `permissions:`. */
export const permissions = PERMISSIONS.map((scope) => `${scope}: write`).join("\n      ");

/** The end of the workflow: it runs `action` (`OWNER/REPO@REF`), or else the repository's own copy. */
export const stepsText = (action?: string): string => `    steps:
      ${action ? `- uses: ${action}` : COPIED_ACTION}
`;

export const workflowText = (action?: string): string => `name: stepsync

# Never add pull_request_target: it would give a fork's pull request a write token.
on:
  push:
    branches: ["**"]
  pull_request:
    types: [opened, synchronize, reopened, edited, closed]
  merge_group:
  issue_comment:
    types: [created]
  issues:
    types: [closed, reopened, edited, assigned, unassigned]
  workflow_dispatch:
  workflow_call:

permissions: {}

# No concurrency group: stepsync holds its own lease, and a group would cancel waiting runs.
jobs:
  stepsync:
    # A skipped job passes a required check of its name, so a push must not report as "stepsync".
    name: \${{ github.event_name == 'push' && 'mirror' || 'stepsync' }}
    # A runner starts only for what can concern a plan. These comparisons ignore letter case.
    if: >-
      (github.event_name != 'push' || github.ref_name == github.event.repository.default_branch)
      && (github.event_name != 'pull_request' || github.event.action != 'closed'
        || !github.event.pull_request.merged && (startsWith(github.head_ref, '${BRANCH_FOLDER}')
          || contains(github.event.pull_request.body, 'close')
          || contains(github.event.pull_request.body, 'fix')
          || contains(github.event.pull_request.body, 'resolve')))
      && (github.event_name != 'issue_comment'
        || !startsWith(github.event.comment.body, '<!-- stepsync:')
        && (contains(github.event.comment.body, '/project')
          || contains(github.event.comment.body, '／project')
          || contains(github.event.comment.body, 'ｐｒｏｊｅｃｔ')))
      && (github.event_name != 'issues'
        || (contains(github.event.issue.body, '<!-- stepsync:')
          || contains(toJSON(github.event.issue.labels.*.name), '"${PLAN}')
          || github.event.action == 'closed' && contains(github.event.issue.labels.*.name, '${AWAITED.name}'))
        && (github.event.action != 'edited' || !contains(github.event.issue.labels.*.name, '${ADOPTED.name}'))
        && (github.event.sender.type != 'Bot'
          || github.event.action == 'closed' || github.event.action == 'reopened'))
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      ${permissions}
${stepsText(action)}`;

export const SCHEDULE_TEXT = `name: stepsync schedule

# After 60 idle days in a public repository, GitHub disables the whole of a workflow that has a schedule.
on:
  schedule:
    - cron: "23 */6 * * *"

permissions: {}

jobs:
  catch-up:
    permissions:
      ${permissions}
    uses: ./${WORKFLOW_PATH}
    secrets: inherit
`;
