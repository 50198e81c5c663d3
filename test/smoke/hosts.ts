import { equal } from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runAction } from "../support/action.ts";
import { startDetached } from "./process.ts";

export const bundlesIn = (build) => ({
  cli: join(build, "dist/stepsync.cjs"),
  action: join(build, "action/dist/index.cjs"),
});

/** The built CLI and Action. They run detached, so that Ctrl-C lets them finish their writes and release the lease. */
export function hostsFor({ repository }, { token, apiUrl, graphqlUrl, bundles }) {
  const env = { GITHUB_API_URL: apiUrl, GITHUB_GRAPHQL_URL: graphqlUrl };
  return {
    /** Returns what `sync --json` printed. */
    async sync() {
      const cwd = mkdtempSync(join(tmpdir(), "stepsync-smoke-"));
      const words = [bundles.cli, "sync", "--repo", repository.full_name, "--json"];
      const place = { cwd, env: { ...env, GITHUB_TOKEN: token } };
      const { exitCode, stdout, all } = await startDetached(words, place).ended;
      rmSync(cwd, { recursive: true });
      equal(exitCode, 0, `sync failed: ${all}`);
      const result = JSON.parse(stdout);
      equal(result.warnings.length, 0, `sync warned: ${result.warnings.join(" ")}`);
      return result;
    },

    /** Returns the Action's log. The payload is made of REST replies, whose shapes webhooks share. */
    async action(name, payload = {}) {
      const event = { name, workflowPayload: { repository, ...payload } };
      const { code, log } = await runAction({ env }, event, {
        bundle: bundles.action,
        token,
        detached: true,
      });
      equal(code === 0 && !log.includes("::warning"), true, `The Action failed or warned: ${log}`);
      return log;
    },
  };
}
