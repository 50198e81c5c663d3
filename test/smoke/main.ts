// Tries, in a scratch repository on GitHub, what the stand-in cannot vouch for.
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { PROJECT_ROOT } from "../../scripts/bundles.ts";
import { GitHub } from "../../shared/github/client.ts";
import { CHECKS } from "./checks.ts";
import { cleanUp } from "./clean-up.ts";
import { FACTS } from "./facts.ts";
import { bundlesIn, hostsFor } from "./hosts.ts";
import { objection, openScratch } from "./scratch.ts";

/** A check makes up to twenty writes, so the rest after it is that much longer than after one. */
const PACES_PER_CHECK = 15;

function readSettings({ env }) {
  const { values } = parseArgs({
    options: {
      repo: { type: "string" },
      pace: { type: "string", default: "1000" },
      facts: { type: "boolean" },
    },
  });
  if (!/^[\w-]+\/[\w.-]+$/.test(values.repo ?? ""))
    throw new Error("Name a scratch repository: npm run smoke -- --repo OWNER/NAME");
  if (!/^\d+$/.test(values.pace)) throw new Error("--pace takes a number of milliseconds.");
  if (!env.GITHUB_TOKEN)
    throw new Error(`Set GITHUB_TOKEN to your own token, or a workflow's, for ${values.repo}.`);
  const bundles = bundlesIn(env.STEPSYNC_TEST_BUILD ?? PROJECT_ROOT);
  if (!Object.values(bundles).every(existsSync)) throw new Error("Run `npm run build` first.");
  return {
    name: values.repo,
    checks: values.facts ? { ...CHECKS, ...FACTS } : CHECKS,
    paceMs: Number(values.pace),
    token: env.GITHUB_TOKEN,
    apiUrl: (env.GITHUB_API_URL || "https://api.github.com").replace(/\/+$/, ""),
    graphqlUrl: env.GITHUB_GRAPHQL_URL,
    bundles,
  };
}

/** Prints a line for each check, and returns whether none failed. */
async function runChecks(scratch, settings, signal) {
  const client = new GitHub({ ...settings, repo: settings.name });
  const context = { scratch, client, ...hostsFor(scratch, settings) };
  let passed = true;
  for (const [index, [name, check]] of Object.entries(settings.checks).entries()) {
    const notes = [];
    try {
      const skipped = await check({ ...context, note: (text) => notes.push(text) });
      console.log(skipped ? `skip  ${name}: ${skipped}` : `ok    ${name}`);
      for (const text of notes) console.log(`      ${text}`);
    } catch (error) {
      console.log(`FAIL  ${name}\n${error.message.trim().replace(/^/gm, "      ")}`);
      passed = false;
    }
    await sleep(settings.paceMs * PACES_PER_CHECK, undefined, { signal }).catch(() => {});
    // The others need the first one's issues.
    if (signal.aborted || (index === 0 && !passed)) break;
  }
  return passed;
}

async function smoke() {
  const settings = readSettings(process);
  const scratch = await openScratch(settings).catch((error) => {
    throw new Error(`Could not read ${settings.name} with this token: ${error.message}`);
  });
  const reason = await objection(scratch);
  if (reason)
    throw new Error(`${settings.name} ${reason}. Use a scratch repository that stepsync is not in.`);

  const interruption = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
      if (!interruption.signal.aborted) console.log("Stopping after this check, to clean up.");
      interruption.abort();
    });
  }
  console.log(`Trying the plan ${scratch.plan} in ${scratch.repository.html_url}, as ${scratch.login}.`);
  const passed = await runChecks(scratch, settings, interruption.signal);
  const left = await cleanUp(scratch);
  console.log(left.length === 0 ? "Cleaned up." : ["Remove these by hand:", ...left].join("\n  "));
  if (interruption.signal.aborted) return 130;
  return passed && left.length === 0 ? 0 : 1;
}

process.exitCode = await smoke().catch((error) => {
  console.error(error.message);
  return 2;
});
