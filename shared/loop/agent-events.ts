// The JSON lines of `claude --output-format stream-json`, `codex exec --json` and `gemini --output-format stream-json`.

/** One event, in terms common to the agents. One that tells us nothing is empty. */
export interface AgentEvent {
  said?: string | undefined;
  /** Part of a message, which the next piece continues. */
  piece?: string | undefined;
  /** A command that it ran, or a tool that it called. */
  did?: string | undefined;
  /** A failure of the agent's own, such as a request that its model refused. */
  trouble?: string | undefined;
  closing?: {
    costUsd?: number | undefined;
    tokens?: number | undefined;
    /** It stopped at the cost that it was allowed. */
    capped?: boolean;
    /** The calls that it was not permitted. */
    denied?: string[];
  };
}

type Fields = Record<string, unknown>;

const fields = (value: unknown): Fields => (typeof value === "object" && value ? (value as Fields) : {});
const items = (value: unknown): Fields[] => (Array.isArray(value) ? value.map(fields) : []);
const text = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
const amount = (value: unknown): number | undefined =>
  typeof value === "number" && value >= 0 ? value : undefined;

function call(tool: unknown, input: unknown): string {
  const { command, file_path: path, pattern } = fields(input);
  return text(command) ?? [tool, text(path ?? pattern)].filter(Boolean).join(" ");
}

function claudeMessage({ message, error }: Fields): AgentEvent {
  const parts = items(fields(message).content);
  const said = text(parts.findLast(({ type }) => type === "text")?.text);
  const tool = parts.findLast(({ type }) => type === "tool_use");
  // It puts its own errors in the model's mouth.
  return error ? { trouble: said ?? String(error) } : { said, did: tool && call(tool.name, tool.input) };
}

function claudeResult(event: Fields): AgentEvent {
  const {
    subtype,
    is_error: failed,
    result,
    errors,
    total_cost_usd: cost,
    permission_denials: denials,
  } = event;
  const capped = subtype === "error_max_budget_usd";
  const denied = items(denials).map(({ tool_name, tool_input }) => call(tool_name, tool_input));
  const trouble = failed && !capped ? (text(result) ?? String(errors ?? subtype)) : undefined;
  return { trouble, closing: { costUsd: amount(cost), capped, denied } };
}

const geminiResult = ({ error, stats }: Fields): AgentEvent => ({
  trouble: text(fields(error).message),
  closing: { tokens: amount(fields(stats).total_tokens) },
});

function codexItem({ type, text: said, changes, tool }: Fields): AgentEvent {
  if (type === "agent_message") return { said: text(said) };
  if (type === "file_change") return { did: ["Edit", ...items(changes).map(({ path }) => path)].join(" ") };
  return { did: text(tool) };
}

function codexUsage({ input_tokens: input, output_tokens: output }: Fields): AgentEvent {
  return { closing: { tokens: (amount(input) ?? 0) + (amount(output) ?? 0) } };
}

const NOTHING = (): AgentEvent => ({});

const READERS: Record<string, (event: Fields) => AgentEvent> = {
  // Claude Code
  system: ({ subtype, error }) =>
    subtype === "api_retry" ? { trouble: `Retrying after an API error: ${error}` } : {},
  assistant: claudeMessage,
  user: NOTHING,
  result: (event) => ("stats" in event ? geminiResult(event) : claudeResult(event)),
  // Codex
  "thread.started": NOTHING,
  "turn.started": NOTHING,
  "item.started": ({ item }) => ({
    did: text(fields(item).command)?.replace(/^\S+ -lc (['"]?)(.*)\1$/s, "$2"),
  }),
  "item.completed": ({ item }) => codexItem(fields(item)),
  "turn.completed": ({ usage }) => codexUsage(fields(usage)),
  "turn.failed": ({ error }) => ({ trouble: text(fields(error).message) }),
  error: ({ message, severity }) => ({ trouble: severity === "warning" ? undefined : text(message) }),
  // Gemini CLI
  init: NOTHING,
  message: ({ role, content }) => ({ piece: role === "assistant" ? text(content) : undefined }),
  tool_use: ({ tool_name, parameters }) => ({ did: call(tool_name, parameters) }),
  tool_result: NOTHING,
};

/** `undefined` if the line is no event that we know. */
export function readEvent(line: string): AgentEvent | undefined {
  if (!line.startsWith("{")) return undefined;
  try {
    const event = fields(JSON.parse(line));
    const type = String(event.type);
    return Object.hasOwn(READERS, type) ? READERS[type]?.(event) : undefined;
  } catch {
    return undefined;
  }
}
