import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { repository } from "./plans.ts";
import { code, printTable, worstTarget } from "./report.ts";
import { NODE, race } from "./timing.ts";

const COMMANDS = ["import", "ready --file", "ready", "brief"];

/** Times real plan files, which a `manifest.tsv` lists with their formats and numbers of steps. */
export function corpusFiles({ cli, corpus, scratch, rounds }) {
  const manifest = join(corpus, "manifest.tsv");
  if (!existsSync(manifest)) return console.log("The corpus is skipped: give its folder with `--corpus`.\n");
  const [, ...rows] = readFileSync(manifest, "utf8").trim().split("\n");
  const files = rows.map((row) => {
    const [path, format, steps] = row.split("\t");
    const { root, reset } = repository(scratch, { "README.md": "Shop\n" });
    const file = basename(path);
    const prepare = () => {
      reset();
      copyFileSync(join(corpus, path), join(root, file));
    };
    const contenders = COMMANDS.map((name) => ({
      name,
      argv: [NODE, cli, ...name.split(" "), ...(/import|--file/.test(name) ? [file] : [])],
      cwd: root,
      ...(name === "import" && { prepare }),
    }));
    return { path, format, steps: Number(steps), times: race(contenders, rounds(3), { warmUp: false }) };
  });

  const largest = new Map(files.toSorted((a, b) => a.steps - b.steps).map((file) => [file.format, file]));
  printTable(
    `The largest real file of each format, of ${files.length}, in ms`,
    ["Format", "Steps", ...COMMANDS.map(code)],
    [...largest.values()].map(({ format, steps, times }) => [
      format,
      steps,
      ...COMMANDS.map((name) => times[name].ms),
    ]),
  );
  const ratios = files.map(({ format, times }) => [format, times.import.ms / times.ready.ms]);
  worstTarget("`import` of a real file ÷ `ready`", ratios, 3);
}
