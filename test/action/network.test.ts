import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { Octokit } from "@octokit/rest";
import { expect, onTestFinished, test } from "vitest";
import { runnerFetch } from "../../action/fetch.ts";
import { runAction, SCHEDULE } from "../support/action.ts";
import { PLAN, planText } from "../support/project.ts";
import { served } from "../support/served.ts";

const FILES = { [PLAN]: planText([{ id: "cart", name: "购物车" }]) };
const at = (url, more = {}) => ({
  env: { GITHUB_API_URL: url, GITHUB_GRAPHQL_URL: `${url}/graphql`, ...more },
});

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test("a self-hosted runner's proxy carries every request", async () => {
  const shop = await served(FILES);
  const { port } = new URL(shop.github.url);
  const tunnels = [];
  const proxy = createServer().on("connect", ({ url }, client) => {
    tunnels.push(url);
    const server = connect(Number(port), "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
    client
      .on("error", () => {})
      .pipe(server)
      .on("error", () => {})
      .pipe(client);
  });
  // The toolkit never uses a proxy for "localhost" or 127.0.0.1.
  const host = `github.localhost:${port}`;
  const { code } = await runAction(at(`http://${host}`, { http_proxy: await listen(proxy) }), SCHEDULE);
  expect(code).toBe(0);
  expect(shop.step("cart").title).toBe("购物车");
  expect(tunnels).toEqual(shop.github.requests.map(() => host));
});

test("replies may be compressed, or redirect as they do after a rename", async () => {
  const shop = await served(FILES);
  const front = createServer(async (request, response) => {
    const { url, method, headers } = request;
    const sent = await buffer(request);
    if (!url.startsWith("/moved/")) return response.writeHead(307, { location: `/moved${url}` }).end();
    const body = sent.length > 0 ? String(sent) : undefined;
    const reply = await shop.github.fetch(shop.github.url + url.slice("/moved".length), {
      method,
      headers,
      body,
    });
    response.writeHead(reply.status, { "content-type": "application/json", "content-encoding": "gzip" });
    response.end(gzipSync(await reply.text()));
  });
  expect((await runAction(at(await listen(front)), SCHEDULE)).code).toBe(0);
  expect(shop.step("cart").title).toBe("购物车");
});

test("the token does not follow a redirect to another server", async () => {
  const shop = await served(FILES);
  const front = createServer(({ url }, response) =>
    response.writeHead(307, { location: shop.github.url + url }).end(),
  );
  await expect(runnerFetch(await listen(front), { method: "GET" })).rejects.toThrow("redirected");
  expect(shop.github.requests).toEqual([]);
});

test("a failure keeps its status, whatever type a gateway gives its body", async () => {
  const gateway = createServer((_, response) =>
    response.writeHead(503, { "content-type": "application/problem+json" }).end("{}"),
  );
  const octokit = new Octokit({
    baseUrl: await listen(gateway),
    request: { fetch: runnerFetch },
    log: { debug() {}, info() {}, warn() {}, error() {} },
  });
  await expect(octokit.request("GET /")).rejects.toMatchObject({ status: 503 });
});
