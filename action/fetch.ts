import { type IncomingMessage, request as requestPlain } from "node:http";
import { request as requestSecure } from "node:https";
import { pipeline } from "node:stream";
import { arrayBuffer } from "node:stream/consumers";
import { createGunzip } from "node:zlib";
import { getProxyUrl, HttpClient } from "@actions/http-client";

interface Request {
  method: string;
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

function send(url: string, { method, headers, body, signal }: Request): Promise<IncomingMessage> {
  const request = url.startsWith("https:") ? requestSecure : requestPlain;
  const agent = getProxyUrl(url) ? new HttpClient().getAgent(url) : undefined;
  const length = body === undefined ? {} : { "content-length": Buffer.byteLength(body) };
  const options = { method, headers: { ...headers, ...length, "accept-encoding": "gzip" }, agent, signal };
  return new Promise((resolve, reject) => request(url, options, resolve).on("error", reject).end(body));
}

async function exchange(url: string, request: Request): Promise<object> {
  const reply = await send(url, request);
  const { location, "content-encoding": encoding } = reply.headers;
  const status = reply.statusCode ?? 500;
  const body = await arrayBuffer(encoding === "gzip" ? pipeline(reply, createGunzip(), () => {}) : reply);
  if (location && status >= 300 && status < 400) {
    const moved = new URL(location, url);
    if (moved.origin !== new URL(url).origin) throw new Error(`GitHub redirected to ${moved.origin}.`);
    return exchange(moved.href, request);
  }
  return {
    url,
    status,
    headers: new Map(Object.entries(reply.headers)),
    text: async () => new TextDecoder().decode(body),
    arrayBuffer: async () => body,
  };
}

/**
 * As much of `fetch` as Octokit uses. Node's own ignores a self-hosted runner's `https_proxy` and
 * `no_proxy`, and takes longer to start than the rest of a run that has nothing to change.
 */
export const runnerFetch = exchange as unknown as typeof fetch;
