import { cpSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { buildAction, buildPackage, PROJECT_ROOT } from "../../scripts/bundles.ts";

/** Builds the bundles afresh for each test run, laid out like the installed package and beside its dependencies. */
export default async function setup() {
  const parent = join(PROJECT_ROOT, "node_modules/.cache");
  mkdirSync(parent, { recursive: true });
  const root = mkdtempSync(join(parent, "stepsync-"));
  await Promise.all([buildPackage(root), buildAction(root)]);
  for (const file of ["package.json", "action.yml", "app.yml"])
    cpSync(join(PROJECT_ROOT, file), join(root, file));
  process.env.STEPSYNC_TEST_BUILD = root;
  return () => rmSync(root, { recursive: true, force: true });
}
