import { runCli } from "./program.ts";

// `stepsync status | head` closes the pipe early, which is no fault.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

const { env, stdout, stderr } = process;
void runCli(process.argv.slice(2), { cwd: process.cwd(), env, stdout, stderr }).then((exitCode) => {
  process.exitCode = exitCode;
});
