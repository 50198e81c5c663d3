export interface HttpRequest {
  method: string;
  url: URL;
  /** Names in lower case. */
  headers: Record<string, string | undefined>;
  body: string;
}

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: string | Buffer | null;
}

/** The client gets no answer at all. */
export class ConnectionReset extends Error {}

export const json = (status: number, value: unknown, headers: Record<string, string> = {}): Reply => ({
  status,
  headers: { "content-type": "application/json; charset=utf-8", ...headers },
  body: value === undefined ? null : JSON.stringify(value),
});

export const problem = (
  status: number,
  message: string,
  more: object = {},
  headers?: Record<string, string>,
): Reply =>
  json(
    status,
    { message, ...more, documentation_url: "https://docs.github.com/rest", status: String(status) },
    headers,
  );

// biome-ignore lint/suspicious/noExplicitAny: a schema, GraphQL's or OpenAPI's, checks the body
export type Body = Record<string, any>;

/** Undefined if it is not JSON. */
export function parseBody({ body }: HttpRequest): Body | undefined {
  try {
    return JSON.parse(body || "{}") ?? {};
  } catch {
    return undefined;
  }
}
