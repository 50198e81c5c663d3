export const WORKFLOW_PATH = ".github/workflows/stepsync.yml";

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

/** The workflow that runs `action` (`OWNER/REPO@REF`), or else the repository's own copy. */
export const workflowText = (action?: string): string => `name: stepsync

# Never add pull_request_target: it would give a fork's pull request a write token.
on:
  push:
    branches: ["**"]
  pull_request:
    types: [opened, synchronize, reopened, edited, closed]
  issue_comment:
    types: [created]
  issues:
    types: [closed, reopened]
  schedule:
    - cron: "23 */6 * * *"
  workflow_dispatch:

permissions: {}

# No concurrency group: stepsync holds its own lease, and a group would cancel waiting runs.
jobs:
  stepsync:
    # A comment without a command needs no runner. contains() ignores letter case.
    if: >-
      github.event_name != 'issue_comment'
      || contains(github.event.comment.body, 'project')
      || contains(github.event.comment.body, 'ｐｒｏｊｅｃｔ')
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      ${PERMISSIONS.map((scope) => `${scope}: write`).join("\n      ")}
    steps:
      ${action ? `- uses: ${action}` : COPIED_ACTION}
`;
