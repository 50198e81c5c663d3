import { DISPATCH_EVENT } from "../../shared/github/dispatch.ts";
import { ACTION_FOLDER, permissions } from "./workflow.ts";

export const AGENT_WORKFLOW_PATH = ".github/workflows/stepsync-agent.yml";
export const CLI_COPY = `${ACTION_FOLDER}/cli.cjs`;

/** What a runner needs for one of the loop's presets. */
interface HostedAgent {
  name: string;
  /** Its maker's package on npm, at the version that the preset is tested with. */
  npm: string;
  /** The variable that it reads its API key from, and the secret of that name. */
  key: string;
}

export const HOSTED_AGENTS = new Map<string, HostedAgent>(
  [
    { name: "claude", npm: "@anthropic-ai/claude-code@2.1.358", key: "ANTHROPIC_API_KEY" },
    { name: "codex", npm: "@openai/codex@0.177.4", key: "CODEX_API_KEY" },
    { name: "gemini", npm: "@google/gemini-cli@0.72.0", key: "GEMINI_API_KEY" },
  ].map((agent) => [agent.name, agent]),
);

/** Without this, a line of plan text in the log could be taken for a command to the runner. */
const PLAIN_LOG = 'echo "::stop-commands::$RANDOM$RANDOM$RANDOM$RANDOM"';

export const agentWorkflowText = ({ name, npm, key }: HostedAgent): string => `name: stepsync agent
run-name: "Agent for #\${{ github.event.client_payload.issue }}"

on:
  repository_dispatch:
    types: [${DISPATCH_EVENT}]

permissions: {}

# The claim lets one run have a step. This also keeps the next from starting beside one whose claim has lapsed.
concurrency: stepsync-agent-\${{ github.event.client_payload.issue }}

env:
  # These are anyone's text, so they reach scripts only as variables.
  PLAN: \${{ github.event.client_payload.plan }}
  STEP: \${{ github.event.client_payload.step }}
  GIT_AUTHOR_NAME: github-actions[bot]
  GIT_AUTHOR_EMAIL: 41898282+github-actions[bot]@users.noreply.github.com
  GIT_COMMITTER_NAME: github-actions[bot]
  GIT_COMMITTER_EMAIL: 41898282+github-actions[bot]@users.noreply.github.com

# An agent can read all that its runner holds, so the tokens that write are in jobs of their own.
jobs:
  claim:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      ${permissions}
    outputs:
      owner: \${{ steps.claim.outputs.owner }}
    steps:
      - uses: actions/checkout@v5
        with:
          sparse-checkout: ${ACTION_FOLDER}
          persist-credentials: false
      - id: claim
        name: Claim the step
        env:
          GITHUB_TOKEN: \${{ github.token }}
          CAN_OPEN_PULLS: \${{ vars.STEPSYNC_APP_ID == '' && secrets.STEPSYNC_TOKEN != '' || vars.STEPSYNC_APP_ID != '' && secrets.STEPSYNC_APP_KEY != '' }}
        run: |
          if [ "$CAN_OPEN_PULLS" != true ]; then
            echo "::error::The agent's pull request needs the secret STEPSYNC_TOKEN or, if STEPSYNC_APP_ID is set, STEPSYNC_APP_KEY."
            exit 1
          fi
          ${PLAIN_LOG}
          node ${CLI_COPY} dispatch claim --step="$STEP"

  work:
    needs: claim
    if: needs.claim.outputs.owner != ''
    runs-on: ubuntu-latest
    # Keep this below claim_minutes in the settings, which is 120 by default.
    timeout-minutes: 105
    permissions:
      contents: read
    # The agent must not write caches that other workflows restore.
    cache-mode: read
    outputs:
      outcome: \${{ steps.agent.outcome }}
    steps:
      - uses: actions/checkout@v5
        with:
          ref: \${{ github.event.repository.default_branch }}
          fetch-depth: 0
          persist-credentials: false
      # Install here what your project's tests need.
      - run: npm install --global ${npm}
      - id: agent
        name: Work on the step
        env:
          ${key}: \${{ secrets.${key} }}
          STEPSYNC_OWNER: \${{ needs.claim.outputs.owner }}
        run: |
          ${PLAIN_LOG}
          mkdir "$RUNNER_TEMP/work"
          cp ${CLI_COPY} "$RUNNER_TEMP"
          node "$RUNNER_TEMP/cli.cjs" run --agent ${name} --plan="$PLAN" --step="$STEP" \\
            --max-runs 2 --timeout 40m --max-wait 5m --json > "$RUNNER_TEMP/work/account.json" || echo "The step is not done."
          git bundle create "$RUNNER_TEMP/work/work.bundle" HEAD --not --remotes || echo "There are no commits."
      - uses: actions/upload-artifact@v7
        with:
          name: work
          path: \${{ runner.temp }}/work
          overwrite: true

  finish:
    needs: [claim, work]
    if: always() && needs.claim.outputs.owner != ''
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      ${permissions}
    steps:
      - id: app
        if: vars.STEPSYNC_APP_ID != ''
        uses: actions/create-github-app-token@v3
        with:
          app-id: \${{ vars.STEPSYNC_APP_ID }}
          private-key: \${{ secrets.STEPSYNC_APP_KEY }}
          permission-contents: write
          permission-pull-requests: write
      - uses: actions/checkout@v5
        with:
          ref: \${{ github.event.repository.default_branch }}
          fetch-depth: 0
          token: \${{ steps.app.outputs.token || secrets.STEPSYNC_TOKEN }}
      - if: needs.work.result == 'success'
        uses: actions/download-artifact@v8
        with:
          name: work
          path: \${{ runner.temp }}/work
      - name: Open the pull request, or give the step back
        env:
          GITHUB_TOKEN: \${{ github.token }}
          PULL_REQUEST_TOKEN: \${{ steps.app.outputs.token || secrets.STEPSYNC_TOKEN }}
          STEPSYNC_OWNER: \${{ needs.claim.outputs.owner }}
          AGENT_OUTCOME: \${{ needs.work.outputs.outcome }}
        run: |
          ${PLAIN_LOG}
          node ${CLI_COPY} dispatch finish --step="$STEP" --work "$RUNNER_TEMP/work"
`;
