// A scripted model on loopback, which speaks as much of each maker's API as its agent needs.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

const event = (data) => `${data.type ? `event: ${data.type}\n` : ""}data: ${JSON.stringify(data)}\n\n`;

/** All the text in a value, however it is nested. */
const textIn = (value) =>
  typeof value === "object"
    ? Object.values(value ?? {})
        .map(textIn)
        .join("\n")
    : String(value);

const anthropic = {
  results: ({ messages }) =>
    messages
      .flatMap(({ content }) => content)
      .flatMap((part) => (part.type === "tool_result" ? [part.content] : [])),
  refusal: (status) => ({
    type: "error",
    error: { type: status === 429 ? "rate_limit_error" : "authentication_error", message: "Refused" },
  }),
  events({ say, run, call = run && ["Bash", { command: run }] }, id, { model }) {
    const usage = { input_tokens: 10_000, output_tokens: 1000 };
    const blocks = [
      say && [
        { type: "text", text: "" },
        { type: "text_delta", text: say },
      ],
      call && [
        { type: "tool_use", id: `toolu_${id}`, name: call[0], input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(call[1]) },
      ],
    ].filter(Boolean);
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], usage };
    return [
      { type: "message_start", message },
      ...blocks.flatMap(([content_block, delta], index) => [
        { type: "content_block_start", index, content_block },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

const openai = {
  results: ({ input }) => input.flatMap((item) => (item.type?.endsWith("_call_output") ? [item.output] : [])),
  refusal: (status) => ({
    error: { type: status === 429 ? "usage_limit_reached" : "invalid_request_error", message: "Refused" },
  }),
  events({ say, run, call = run && ["exec_command", { cmd: run, yield_time_ms: 30_000 }] }, id) {
    const input = call && `text(await tools.${call[0]}(${JSON.stringify(call[1])}))`;
    const items = [
      say && { type: "message", role: "assistant", content: [{ type: "output_text", text: say }] },
      call && { type: "custom_tool_call", call_id: `call_${id}`, name: "exec", input },
    ].filter(Boolean);
    const usage = { input_tokens: 10_000, output_tokens: 1000, total_tokens: 11_000 };
    return [
      { type: "response.created", response: { id: `resp_${id}` } },
      ...items.map((item) => ({ type: "response.output_item.done", item })),
      { type: "response.completed", response: { id: `resp_${id}`, usage } },
    ];
  },
};

const google = {
  results: ({ contents }) =>
    contents.flatMap(({ parts }) => parts).flatMap((part) => part.functionResponse?.response ?? []),
  refusal: (code) => ({
    error: {
      code,
      message: "Refused",
      details: [
        {
          "@type": "type.googleapis.com/google.rpc.QuotaFailure",
          violations: code === 429 ? [{ quotaId: "GenerateRequestsPerDay" }] : [],
        },
      ],
    },
  }),
  events({ say, run, call = run && ["run_shell_command", { command: run }] }) {
    const parts = [say && { text: say }, call && { functionCall: { name: call[0], args: call[1] } }];
    return [
      {
        candidates: [{ content: { role: "model", parts: parts.filter(Boolean) }, finishReason: "STOP" }],
        usageMetadata: { promptTokenCount: 10_000, candidatesTokenCount: 1000, totalTokenCount: 11_000 },
      },
    ];
  },
};

const APIS = [
  [/\/messages(\?|$)/, anthropic],
  [/\/responses$/, openai],
  [/:streamGenerateContent/, google],
];

/**
 * `script` gets all the text of a request and the number of calls so far, and gives the session's replies in order. A reply may `say` something,
 * `run` a command, `call` a tool, refuse with a `status`, or `hang`. The session ends after the last.
 */
export async function startModel() {
  const model = { script: () => [], requests: [], url: "" };
  const server = createServer(async (request, response) => {
    const body = JSON.parse((await text(request)) || "{}");
    const json = (status, value) =>
      response
        .writeHead(status, { "content-type": "application/json", "x-should-retry": "false" })
        .end(JSON.stringify(value));
    const [, api] = APIS.find(([path]) => path.test(request.url)) ?? [];
    if (!api) return json(200, { input_tokens: 10, totalTokens: 10 });

    const seen = { text: textIn(body), results: api.results(body).map(textIn) };
    const id = model.requests.push(seen);
    const reply = model.script(seen.text, seen.results.length)[seen.results.length] ?? {
      say: "That is all.",
    };
    if (reply.status) return json(reply.status, api.refusal(reply.status));
    if (reply.hang) return;
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(api.events(reply, id, body).map(event).join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  model.url = `http://127.0.0.1:${server.address().port}`;
  return model;
}
