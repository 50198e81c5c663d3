import { timestamp } from "../clock.ts";
import { atLeast, can, effectiveRole } from "../model/access.ts";
import { forbidden, found, Refusal } from "../model/refusal.ts";
import { mintToken, unauthorized } from "../model/tokens.ts";
import type { Installation, Role } from "../model/types.ts";
import { appJson, appPermissions, installationJson, profileJson, userJson } from "../shapes/accounts.ts";
import { repoJson } from "../shapes/repositories.ts";
import { created, ok, type RestRequest, route } from "./route.ts";

const basePermission: Partial<Record<Role, Role>> = { maintain: "write", triage: "read" };

const permissionFlags = (has: (role: Role) => boolean) => ({
  admin: has("admin"),
  maintain: has("maintain"),
  push: has("write"),
  triage: has("triage"),
  pull: has("read"),
});

export const accountRoutes = [
  route("users/get-authenticated", "GET /user", ({ caller, world }) => {
    if (caller.via === "anonymous") throw unauthorized("Requires authentication");
    if (caller.via !== "user") throw forbidden("Resource not accessible by integration");
    return ok(profileJson(world, caller.account));
  }),
  route("users/get-by-username", "GET /users/{username}", (request) =>
    ok(
      profileJson(request.world, found(request.world.accounts.get(request.param("username").toLowerCase()))),
    ),
  ),
  route("rate-limit/get", "GET /rate_limit", ({ caller: { meter } }) => {
    const [core, graphql] = [meter.status("core"), meter.status("graphql")];
    return ok({
      rate: core,
      resources: { core, graphql, search: { ...core, limit: 30, used: 0, remaining: 30 } },
    });
  }),
  route("repos/get", "GET ~", ({ caller, world, repo }) =>
    ok({
      ...repoJson(world, repo),
      permissions: permissionFlags((role) => caller.via === "user" && can(caller, repo, role)),
    }),
  ),
  route("repos/get-collaborator-permission-level", "GET ~/collaborators/{username}/permission", (request) => {
    const { caller, world, repo } = request;
    if (!can({ ...caller, readOnly: false }, repo, "write")) {
      throw forbidden("Must have push access to view collaborator permission.");
    }
    const account = world.accounts.get(request.param("username").toLowerCase());
    if (!account) throw new Refusal(404, "NOT_FOUND", `${request.param("username")} is not a user`);
    const role = account.kind === "Bot" ? "none" : effectiveRole(repo, account);
    const role_name = role === "none" ? "" : role;
    const permissions = permissionFlags((needed) => atLeast(role, needed));
    const user = { ...userJson(world, account), role_name, permissions };
    return ok({ permission: basePermission[role] ?? role, role_name, user });
  }),
  route("apps/list-repos-accessible-to-installation", "GET /installation/repositories", (request) => {
    const { installation } = request.caller;
    if (!installation) throw forbidden("You must authenticate with an installation access token.");
    const repos = request.world.repos.filter((repo) => repo.installation === installation);
    return request.page(repos, repoJson, "repositories");
  }),
];

const installationIn = (request: RestRequest): Installation =>
  found(request.world.installations.find(({ id }) => id === Number(request.param("installation_id"))));

/** These take the App's JWT, and nothing else does. */
export const appRoutes = [
  route("apps/get-authenticated", "GET /app", ({ world, caller }) =>
    ok({ ...appJson(world, caller.account), installations_count: world.installations.length }),
  ),
  route("apps/list-installations", "GET /app/installations", (request) =>
    request.page(request.world.installations, installationJson),
  ),
  route("apps/get-installation", "GET /app/installations/{installation_id}", (request) =>
    ok(installationJson(request.world, installationIn(request))),
  ),
  route("apps/get-repo-installation", "GET ~/installation", (request) => {
    const repo = request.world.repoNames.get(
      `${request.param("owner")}/${request.param("repo")}`.toLowerCase(),
    );
    return ok(installationJson(request.world, found(repo?.installation)));
  }),
  route(
    "apps/create-installation-access-token",
    "POST /app/installations/{installation_id}/access_tokens",
    (request) => {
      const { token, expiresAt } = mintToken(request.world, installationIn(request));
      const expires_at = timestamp(expiresAt);
      return created({ token, expires_at, permissions: appPermissions, repository_selection: "selected" });
    },
  ),
];
