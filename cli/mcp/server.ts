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
  server.setRequestHandler(CallToolRequestSchema, ({ params }) =>
    call(params.name, params.arguments ?? {}, terminal),
  );
  await server.connect(new StdioServerTransport(process.stdin, nodeStdout()));
}

/** A refusal is a result, not a protocol error, so that the model reads its cause and fix. */
async function call(
  tool: string,
  { cwd, ...given }: Record<string, unknown>,
  terminal: Terminal,
): Promise<CallToolResult> {
  try {
    const invocation = toInvocation(tool, given);
    const root = workTreeOf(terminal.cwd, cwd, mayWrite(invocation));
    // A server outlives the session that started it, so its environment may name an earlier one.
    if ("session" in invocation.command.params)
      invocation.options.session ??= readState<string>(root, LAST_SESSION);
    const { report } = await runLocally(invocation, { cwd: root, env: terminal.env });
    return result(plainText(report.lines()), report.exitCode !== undefined);
  } catch (thrown) {
    return result(thrown instanceof Error ? thrown.message : String(thrown), true);
  }
}

const result = (text: string, isError: boolean): CallToolResult => ({
  content: [{ type: "text", text }],
  isError,
});
