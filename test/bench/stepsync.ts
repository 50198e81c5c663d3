import { strictEqual } from "node:assert";
import { chmodSync, cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { PLAN, planText } from "./plans.ts";
import { ifAvailable, NODE } from "./timing.ts";

const isCache = (name) => name.endsWith(".cache");

/** stepsync as a contender: as it usually runs, and without its cache of compiled code. */
export function ourInstallations({ cli, scratch }) {
  const tool = (name, program, prepare?) => ({
    name,
    program,
    prepare,
    files: (steps) => ({ [PLAN]: planText(steps) }),
    ready: ["ready"],
    complete: (id) => ["complete", id],
  });
  const [fresh, readOnly] = [0, 1].map(() => {
    const folder = mkdtempSync(join(scratch, "dist-"));
    cpSync(dirname(cli), folder, { recursive: true, filter: (path) => !isCache(path) });
    return {
      folder,
      program: [NODE, join(folder, basename(cli))],
      caches: () => readdirSync(folder).filter(isCache),
    };
  });

  const cold = [
    tool("stepsync, first run", fresh.program, () => {
      for (const name of fresh.caches()) rmSync(join(fresh.folder, name));
    }),
  ];
  // Root can write anywhere, except from a user namespace in which it is nobody.
  const isRoot = process.getuid() === 0;
  const unprivileged = isRoot ? ifAvailable("unshare", "--user") : [];
  chmodSync(readOnly.folder, 0o555);
  if (!isRoot || unprivileged.length > 0) {
    const check = () => strictEqual(readOnly.caches().length, 0);
    cold.push(tool("stepsync, installed read-only", [...unprivileged, ...readOnly.program], check));
  }
  return { usual: tool("stepsync", [NODE, cli]), cold, close: () => chmodSync(readOnly.folder, 0o755) };
}
