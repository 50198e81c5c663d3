import { ok } from "node:assert";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PLAN, SHOPS, shop } from "./plans.ts";
import { code, number, printTable } from "./report.ts";
import { story } from "./story.ts";
import { ENV, median, NODE } from "./timing.ts";

/** A server for the plans in `cwd`. `call` gives the time from a command's request to its reply, and the reply. */
export async function startServer(node, cli, cwd) {
  const server = spawn(node, [cli, "mcp"], { cwd, env: ENV, stdio: ["pipe", "pipe", "inherit"] });
  const replies = createInterface(server.stdout)[Symbol.asyncIterator]();
  let id = 0;
  async function ask(method, params) {
    const started = performance.now();
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: id++, method, params })}\n`);
    const { value } = await replies.next();
    const ms = performance.now() - started;
    const { result } = JSON.parse(value);
    ok(result && !result.isError, value);
    return { ms, text: result.content?.[0].text };
  }

  const clientInfo = { name: "bench", version: "0" };
  await ask("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  return {
    call: (args) => ask("tools/call", { name: "command", arguments: { args } }),
    async close() {
      server.stdin.end();
      await once(server, "close");
    },
  };
}

/** Each command's median time, in a server that has run all of them once before. */
async function warmCalls(bench, plan) {
  const { steps, root, reset } = shop(bench, plan);
  const server = await startServer(NODE, bench.cli, root);
  try {
    // The first call finds that another process has changed the file.
    const lines = [["ready"], ...story(steps)];
    const times = lines.map(() => []);
    for (let round = 0; round <= bench.rounds(plan.size > 1000 ? 1 : 5); round++) {
      reset();
      // A text that the server has not seen, and must parse whole.
      writeFileSync(join(root, PLAN), `# Round ${round}\n${readFileSync(join(root, PLAN))}`);
      for (const [index, args] of lines.entries()) times[index].push((await server.call(args)).ms);
    }
    return Object.fromEntries(
      lines.map(([name], index) => [
        `${code(name)}${index === 0 ? ", after a change from outside" : ""}`,
        median(times[index].slice(1)),
      ]),
    );
  } finally {
    await server.close();
  }
}

export async function mcpCalls(bench) {
  const columns = [];
  for (const plan of SHOPS) columns.push(await warmCalls(bench, plan));
  printTable(
    "A warm MCP call, in ms",
    ["Command", ...SHOPS.map(({ title }) => title)],
    Object.keys(columns[0]).map((name) => [name, ...columns.map((times) => number(times[name], 1))]),
  );
}
