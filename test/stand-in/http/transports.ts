import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { text } from "node:stream/consumers";
import { ConnectionReset, type HttpRequest, problem, type Reply } from "./messages.ts";

type Handler = (request: HttpRequest) => Promise<Reply>;

export async function serve(handle: Handler, port: number): Promise<Server> {
  const server = createServer(async (incoming, outgoing) => {
    try {
      const { status, headers, body } = await handle({
        method: incoming.method ?? "GET",
        url: new URL(`http://127.0.0.1:${incoming.socket.localPort}${incoming.url}`),
        headers: incoming.headers as HttpRequest["headers"],
        body: await text(incoming),
      });
      outgoing.writeHead(status, headers).end(body);
    } catch (error) {
      if (error instanceof ConnectionReset || incoming.errored) return void outgoing.destroy();
      const { status, headers, body } = problem(400, `The stand-in failed: ${(error as Error).stack}`);
      outgoing.writeHead(status, headers).end(body);
    }
  });
  // Node's 5 s would close idle connections under a client that is pacing its writes.
  server.keepAliveTimeout = 0;
  await once(server.listen(port, "127.0.0.1"), "listening");
  return server;
}

/** A `fetch` that opens no socket, whatever the address. */
export function directFetch(handle: Handler): typeof fetch {
  return async function send(input, init = {}): Promise<Response> {
    const isPlain = !(input instanceof Request) && typeof (init.body ?? "") === "string";
    // Building a Request costs more than answering most of them.
    const full = isPlain ? undefined : new Request(input, init);
    const request = {
      method: (full?.method ?? init.method ?? "GET").toUpperCase(),
      url: new URL(full?.url ?? String(input)),
      headers: Object.fromEntries(full?.headers ?? new Headers(init.headers)),
      body: full ? await full.text() : String(init.body ?? ""),
    };
    init.signal?.throwIfAborted();
    const { status, headers, body } = await handle(request).catch((error) => {
      throw error instanceof ConnectionReset ? new TypeError("fetch failed", { cause: error }) : error;
    });
    init.signal?.throwIfAborted();
    if ((status === 301 || status === 307) && headers.location && (full ?? init).redirect !== "manual") {
      const { method, headers: sent } = request;
      return send(headers.location, { method, headers: sent, body: request.body || undefined });
    }
    const response = new Response(body, { status, headers });
    return Object.defineProperty(response, "url", { value: request.url.href });
  };
}
