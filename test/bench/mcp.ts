import { ok } from "node:assert";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { generateSteps, PLAN, planText, repository, SIZES } from "./plans.ts";
import { code, number, printTable } from "./report.ts";
import { story } from "./story.ts";
import { ENV, median, NODE } from "./timing.ts";

export const AFTER_A_CHANGE = "`ready`, after a change from outside";

/** Each command's median time from request to reply, in a server that has run all of them once before. */
export async function warmMcpCalls({ cli, seed, scratch }, size, rounds) {
  const steps = generateSteps(seed, size);
  const { root, reset } = repository(scratch, { [PLAN]: planText(steps) });
  const server = spawn(NODE, [cli, "mcp"], { cwd: root, env: ENV, stdio: ["pipe", "pipe", "inherit"] });
  const replies = createInterface(server.stdout)[Symbol.asyncIterator]();
  let id = 0;
  async function ask(method, params) {
    const started = performance.now();
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: id++, method, params })}\n`);
    const { value } = await replies.next();
    const ms = performance.now() - started;
    const { result } = JSON.parse(value);
    ok(result && !result.isError, value);
    return ms;
  }

  try {
    const clientInfo = { name: "bench", version: "0" };
    await ask("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
    // The first call finds that another process has changed the file, so it parses it afresh.
    const lines = [["ready"], ...story(steps)];
    const times = lines.map(() => []);
    for (let round = 0; round <= rounds; round++) {
      reset();
      for (const [index, args] of lines.entries())
        times[index].push(await ask("tools/call", { name: "command", arguments: { args } }));
    }
    return Object.fromEntries(
      lines.map(([name], index) => [
        index === 0 ? AFTER_A_CHANGE : code(name),
        median(times[index].slice(1)),
      ]),
    );
  } finally {
    server.stdin.end();
    await once(server, "close");
  }
}

export async function mcpCalls(bench) {
  const columns = [];
  for (const size of SIZES) columns.push(await warmMcpCalls(bench, size, bench.rounds(size > 1000 ? 1 : 5)));
  printTable(
    "A warm MCP call, in ms",
    ["Command", ...SIZES.map((size) => `${number(size)} steps`)],
    Object.keys(columns[0]).map((name) => [name, ...columns.map((times) => number(times[name], 1))]),
  );
}
