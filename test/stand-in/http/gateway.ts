import { graphqlCall } from "../graphql/execute.ts";
import type { LoggedRequest } from "../logs.ts";
import { noticeOutsidePushes } from "../model/refs.ts";
import { Refusal, Unimplemented } from "../model/refusal.ts";
import { authenticate, unauthorized } from "../model/tokens.ts";
import type { World } from "../model/world.ts";
import { restCall } from "../rest/router.ts";
import { type ApiCaller, type Call, noteBrokenLimit } from "./call.ts";
import { ConnectionReset, type HttpRequest, json, problem, type Reply } from "./messages.ts";
import { type Api, Meter } from "./meter.ts";

export type RequestHook = (request: LoggedRequest) => unknown;

/** The way of every API request: hook, latency, token, faults, rate limits, and then the call itself. */
export class Gateway {
  beforeRequest: RequestHook | undefined;
  private readonly world: World;
  private readonly settings: { latencyMs: number; openapi: boolean };
  private readonly meters = new Map<string, Meter>();

  constructor(world: World, settings: { latencyMs: number; openapi: boolean }) {
    this.world = world;
    this.settings = settings;
  }

  async handle(http: HttpRequest): Promise<Reply> {
    const { world } = this;
    const path = http.url.pathname.replace(/^\/api(\/v3(?=\/|$)|(?=\/graphql$))/, "");
    const api = path === "/graphql" && http.method === "POST" ? "graphql" : "core";
    const { run, ...summary } =
      api === "graphql" ? graphqlCall(world, http) : restCall(world, http, path, this.settings.openapi);
    const token = http.headers.authorization?.replace(/^(bearer|token) +/i, "");
    const request: LoggedRequest = { at: world.clock.now(), method: http.method, path, token, ...summary };
    if (this.beforeRequest) await this.beforeRequest(request);
    world.logs.requests.push(request);

    const reply = await this.answer(api, request, run);
    request.status = reply.status;
    reply.headers.date = new Date(world.clock.now()).toUTCString();
    return reply;
  }

  private async answer(api: Api, request: LoggedRequest, run: Call["run"]): Promise<Reply> {
    let caller: ApiCaller;
    try {
      caller = this.identify(request);
    } catch (error) {
      return this.refuse("core", error);
    }
    const { meter } = caller;
    const { clock } = this.world;
    const oneWayMs = this.settings.latencyMs / 2;
    meter.inFlight++;
    try {
      if (oneWayMs > 0) await clock.sleep(oneWayMs);
      const reply = this.runWithFaults(api, caller, run);
      Object.assign(reply.headers, meter.headers(api));
      const takesMs = request.fault === "query-timeout" && this.world.faults.timeouts?.takesMs;
      if (takesMs) await clock.sleep(takesMs);
      return reply;
    } finally {
      if (oneWayMs > 0) await clock.sleep(oneWayMs);
      meter.inFlight--;
    }
  }

  private identify(request: LoggedRequest): ApiCaller {
    const { world } = this;
    const caller = authenticate(world, request.token);
    request.actor = caller.account.login;
    if (caller.via !== "jwt" && world.faults.strike("expired-token", request)) {
      world.installationTokens.delete(request.token ?? "");
      throw unauthorized();
    }
    const meter = this.meters.get(caller.budget) ?? new Meter(caller);
    this.meters.set(caller.budget, meter);
    return { ...caller, request, meter };
  }

  private runWithFaults(api: Api, caller: ApiCaller, run: Call["run"]): Reply {
    const { world, request } = caller;
    const early =
      world.faults.strike("server-error", request) ??
      (request.isWrite ? undefined : world.faults.strike("failed-read", request));
    if (early) return failure(api, early.shape);
    try {
      caller.meter.tempt(api, caller);
      for (const repo of world.repos) noticeOutsidePushes(world, repo);
      const reply = run(caller);
      const lost = request.isWrite && world.faults.strike("lost-reply", request);
      return lost ? failure(api, lost.shape) : reply;
    } catch (error) {
      noteBrokenLimit(caller, error);
      return this.refuse(api, error);
    }
  }

  private refuse(api: Api, error: unknown): Reply {
    if (error instanceof Unimplemented) {
      this.world.logs.complaints.push(error.message);
      // Not 501: a client would take that for a passing failure, and try again.
      return problem(400, error.message);
    }
    if (!(error instanceof Refusal)) throw error;
    const { status, type, message, details } = error;
    if (api === "graphql" && status === 200)
      return json(200, { errors: [{ type, message }] }, details.headers);
    const { errors, headers } = details;
    return problem(status, errors ? "Validation Failed" : message, { errors }, headers);
  }
}

function failure(api: Api, shape: string): Reply {
  if (shape === "reset") throw new ConnectionReset("The connection was reset.");
  if (shape === "401") return problem(401, "Bad credentials");
  if (shape !== "something-went-wrong") return json(Number(shape), { message: "Server Error" });
  const errors = [{ message: "Something went wrong while executing your query." }];
  return api === "graphql" ? json(200, { data: null, errors }) : json(500, { message: "Server Error" });
}
