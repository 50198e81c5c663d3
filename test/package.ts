// Installs stepsync outside the checkout, from a tarball and from git, and uses it as a stranger would.
import { match, strictEqual } from "node:assert";
import { execFile } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { parse } from "yaml";
import { PROJECT_ROOT } from "../scripts/bundles.ts";
import { startStandIn } from "./stand-in/index.ts";
import { runAction } from "./support/action.ts";
import { startApp } from "./support/app.ts";

const scratch = mkdtempSync(join(tmpdir(), "stepsync-package-"));
const run = async (cwd, program, args, env = {}) =>
  (await promisify(execFile)(program, args, { cwd, env: { ...process.env, ...env } })).stdout;

async function tryPackage(name, spec) {
  const [home, repo] = [join(scratch, name), join(scratch, `${name}-shop`)];
  for (const folder of [home, repo]) mkdirSync(folder);
  writeFileSync(join(home, "package.json"), "{}");
  await run(home, "npm", ["install", "--prefer-offline", spec]);
  const bin = join(home, "node_modules/.bin/stepsync");
  const git = (...args) =>
    run(repo, "git", ["-c", "user.name=maintainer", "-c", "user.email=maintainer@example.com", ...args]);
  await git("init", "-b", "main");
  await git("commit", "--allow-empty", "-m", "Begin");

  const github = await startStandIn({ git: repo });
  const stepsync = (...args) =>
    run(repo, bin, args, { ...github.env, GITHUB_TOKEN: "write-maintainer", GITHUB_REPOSITORY: "acme/shop" });
  try {
    await stepsync("init", "--agent", "claude");
    await stepsync("add", "Cart");
    match(await stepsync("status"), /0\/1 done/);
    if (process.env.STEPSYNC_TEST_ACTIONLINT) await run(repo, process.env.STEPSYNC_TEST_ACTIONLINT, []);
    await git("add", "-A");
    await git("commit", "-m", "Set up stepsync");
    match(await stepsync("sync"), /acme\/shop/);
    strictEqual(github.repo.issue(1).subIssues.length, 1);

    const maintainer = github.repo.as("write-maintainer");
    const action = join(repo, ".github/actions/stepsync");
    const bundle = join(action, parse(readFileSync(join(action, "action.yml"), "utf8")).runs.main);
    maintainer.comment(1, "/project add Through the Action");
    strictEqual((await runAction(github, github.webhooks.last("issue_comment"), { bundle })).code, 0);
    strictEqual(github.repo.issues().at(-1).title, "Through the Action");

    const app = await startApp(github, { cli: realpathSync(bin) });
    maintainer.comment(1, "/project add Through the App");
    await app.idle().finally(() => app.stop());
    strictEqual(github.repo.issues().at(-1).title, "Through the App");
    const imported = 'import app from "stepsync"; console.log(typeof app);';
    strictEqual(await run(home, process.execPath, ["--input-type=module", "-e", imported]), "function\n");
    console.log(`From ${name}: init, status, sync, the copied Action, serve and the exported app work.`);
  } finally {
    await github.close();
  }
}

try {
  await run(PROJECT_ROOT, "npm", ["pack", "--pack-destination", scratch]);
  await tryPackage("tarball", join(scratch, readdirSync(scratch)[0]));
  await tryPackage("git", `git+file://${PROJECT_ROOT}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
