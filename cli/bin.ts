import { accessSync, constants, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

// Compiling the program takes longer than most commands do, so V8's compiled code is kept between
// runs. Node has `enableCompileCache` for this only from version 22. The cache lies beside the
// program, so whoever can write the one could change the other anyway.
const PROGRAM = join(__dirname, "program.cjs");
const CACHE = join(__dirname, `program.${process.version}-${process.arch}.cache`);

interface Cache {
  /** V8 compiles a function when it is first called, so each new command adds to the code. */
  commands: string[];
  code?: Buffer;
}

/** The file is a line of commands, the program, and its code. V8 itself compares only the program's length. */
function readCache(program: Buffer): Cache {
  try {
    const bytes = readFileSync(CACHE);
    const start = bytes.indexOf("\n") + 1;
    const end = start + program.length;
    if (program.equals(bytes.subarray(start, end)))
      return { commands: bytes.toString("utf8", 0, start - 1).split(" "), code: bytes.subarray(end) };
  } catch {}
  return { commands: [] };
}

/** Where the installation is read-only, every run compiles afresh. */
function writeCache(program: Buffer, script: Script, commands: string[]): void {
  const temporary = `${CACHE}.${process.pid}`;
  try {
    accessSync(__dirname, constants.W_OK);
    const parts = [Buffer.from(`${commands.join(" ")}\n`), program, script.createCachedData()];
    try {
      writeFileSync(temporary, Buffer.concat(parts), { flag: "wx", flush: true });
      renameSync(temporary, CACHE);
    } finally {
      rmSync(temporary, { force: true });
    }
  } catch {}
}

/** A command with its options' names, such as `status--json`. What the user typed after them is left out. */
function nameOf([first = "status", ...rest]: string[]): string {
  return [first, ...rest.filter((word) => word.startsWith("--"))]
    .filter((word) => /^[a-z-]+$/.test(word))
    .join("");
}

const program = readFileSync(PROGRAM);
const cache = readCache(program);
const script = new Script(program.toString(), { filename: PROGRAM, cachedData: cache.code });
const known = script.cachedDataRejected ? [] : cache.commands;
const command = nameOf(process.argv.slice(2));
if (!known.includes(command))
  process.on("exit", (code) => code === 0 && writeCache(program, script, [...known, command]));
// The program gets this file's name, which is how it starts itself again.
script.runInThisContext()(require, __filename, __dirname);
