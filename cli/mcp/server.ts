import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import manifest from "../../package.json" with { type: "json" };
import { mayWrite } from "../../shared/commands/command.ts";
import { plainText } from "../../shared/render/text.ts";
import { runLocally } from "../local.ts";
import { nodeStdout } from "../output.ts";
import { LAST_SESSION, readState } from "../state-files.ts";
import type { Terminal } from "../terminal.ts";
import { Pager } from "./pager.ts";
import { workTreeOf } from "./place.ts";
import { DEFINITIONS, INSTRUCTIONS, toInvocation } from "./tools.ts";

/** Serves until standard input ends. */
export async function serveMcp(terminal: Terminal): Promise<undefined> {
  // The SDK's plain server, because the definitions come from our table and not from zod schemas.
  const server = new Server(
    { name: manifest.name, version: manifest.version },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: DEFINITIONS }));
  const pager = new Pager();
  server.setRequestHandler(CallToolRequestSchema, async ({ params: { name, arguments: given = {} } }) => {
    if (name === "command" && String(given.args) === "more") return result(pager.next(), false);
    const { text, isError } = await call(name, given, terminal);
    return result(pager.first(text), isError);
  });
  await server.connect(new StdioServerTransport(process.stdin, nodeStdout()));
}

/** A refusal is a result, not a protocol error, so that the model reads its cause and fix. */
async function call(
  tool: string,
  { cwd, ...given }: Record<string, unknown>,
  terminal: Terminal,
): Promise<{ text: string; isError: boolean }> {
  try {
    const invocation = toInvocation(tool, given);
    const root = workTreeOf(terminal.cwd, cwd, mayWrite(invocation));
    // A server outlives the session that started it, so its environment may name an earlier one.
    if ("session" in invocation.command.params)
      invocation.options.session ??= readState<string>(root, LAST_SESSION);
    const { report } = await runLocally(invocation, { cwd: root, env: terminal.env }, "mcp");
    return { text: plainText(report.lines()), isError: report.exitCode !== undefined };
  } catch (thrown) {
    return { text: thrown instanceof Error ? thrown.message : String(thrown), isError: true };
  }
}

const result = (text: string, isError: boolean): CallToolResult => ({
  content: [{ type: "text", text }],
  isError,
});
