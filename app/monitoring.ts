import type { IncomingMessage, ServerResponse } from "node:http";
import { collectDefaultMetrics } from "prom-client";
import type { Services } from "./services.ts";

type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<boolean>;

/** Answers `/healthz` and `/metrics`, and says whether the request was for one of them. */
export function monitoring({ queue, catchUp, metrics: { registry } }: Services): Handler {
  collectDefaultMetrics({ register: registry });
  return async ({ method, url }, response) => {
    if (method === "GET" && url === "/healthz") {
      const { listing } = catchUp;
      const load = await queue.load().catch(() => undefined);
      response
        .writeHead(load ? 200 : 503, { "content-type": "application/json" })
        .end(JSON.stringify(load ? { ...load, listing } : { error: "Redis does not answer." }));
    } else if (method === "GET" && url === "/metrics") {
      const text = await registry.metrics();
      response.writeHead(200, { "content-type": registry.contentType }).end(text);
    }
    return response.headersSent;
  };
}
