import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { repository } from "./handles/repository.ts";
import { Gateway, type RequestHook } from "./http/gateway.ts";
import type { HttpRequest } from "./http/messages.ts";
import { directFetch, serve } from "./http/transports.ts";
import { noticeOutsidePushes } from "./model/refs.ts";
import { createRepo } from "./model/repositories.ts";
import { World } from "./model/world.ts";
import type { RepoOptions, StandInOptions } from "./options.ts";
import { pageAt } from "./page/site.ts";

export { virtualClock } from "./clock.ts";
export type { StandInOptions };

export type StandIn = ReturnType<typeof createStandIn>;

/** A GitHub that is reached through its `fetch`, until `listen` gives it a port as well. */
export function createStandIn(options: StandInOptions = {}) {
  const world = new World(options);
  const gateway = new Gateway(world, { latencyMs: options.latencyMs ?? 0, openapi: options.openapi ?? true });
  const handle = async (request: HttpRequest) =>
    (request.method === "GET" && pageAt(world, request.url.pathname)) || gateway.handle(request);
  const addRepo = (name: string, repoOptions: RepoOptions = {}) =>
    repository(world, createRepo(world, name, repoOptions));
  let stop = async () => {};

  return {
    get url() {
      return world.url;
    },
    /** What points the CLI or the Action here. Add a token. */
    get env() {
      const { url } = world;
      return { GITHUB_API_URL: url, GITHUB_GRAPHQL_URL: `${url}/graphql`, GITHUB_SERVER_URL: url };
    },
    fetch: directFetch(handle),
    repo: addRepo(options.repo ?? "acme/shop", options),
    addRepo,
    clock: world.clock,
    app: world.app,
    limits: world.limits,
    features: world.features,
    faults: world.faults,
    webhooks: world.webhooks,
    ...world.logs,
    clearLogs() {
      for (const log of Object.values(world.logs)) log.length = 0;
    },
    /** The hook is awaited before each request is looked at. If it throws, `fetch` rejects with its error. */
    beforeRequest(hook: RequestHook | undefined) {
      gateway.beforeRequest = hook;
    },
    /** Turns what plain git did on disk into push events. Every request does this too. */
    noticePushes() {
      for (const repo of world.repos) noticeOutsidePushes(world, repo);
    },
    async listen(port = 0) {
      const server = await serve(handle, port);
      world.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
      stop = async () => {
        server.close().closeAllConnections();
        await once(server, "close");
      };
    },
    async close() {
      world.webhooks.url = undefined;
      await stop();
    },
  };
}

/** A stand-in that listens on loopback. */
export async function startStandIn(options: StandInOptions & { port?: number } = {}): Promise<StandIn> {
  const standIn = createStandIn(options);
  await standIn.listen(options.port);
  return standIn;
}
