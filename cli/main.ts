import { nodeStdout, output } from "./output.ts";
import { runCli } from "./program.ts";

const [stdout, stderr] = [output(1, nodeStdout), output(2, () => process.stderr)];
void runCli(process.argv.slice(2), { cwd: process.cwd(), env: process.env, stdout, stderr }).then(
  (exitCode) => {
    process.exitCode = exitCode;
  },
);
