import { createVerify } from "node:crypto";
import { Refusal } from "./refusal.ts";
import type { Caller, Installation, Role } from "./types.ts";
import type { World } from "./world.ts";

const HOUR_MS = 3_600_000;

export const unauthorized = (message = "Bad credentials"): Refusal =>
  new Refusal(401, "UNAUTHORIZED", message);

export function mintToken(world: World, installation: Installation): { token: string; expiresAt: number } {
  const token = `ghs_${String(world.nextId()).padStart(36, "0")}`;
  const expiresAt = world.clock.now() + HOUR_MS;
  world.installationTokens.set(token, { installation, expiresAt });
  return { token, expiresAt };
}

/** Stands for whoever runs plain git or installs the App. No role is needed, and none is given. */
export const maintainerOf = (world: World): Caller => ({
  world,
  account: world.account("maintainer"),
  via: "user",
  budget: "",
});

/**
 * `ROLE-LOGIN` is a user, or a bot if LOGIN ends in `[bot]`; the permission API reports the role last used.
 * `actions` and `actions-read` are a workflow's tokens, which `:OWNER/NAME` confines to one repository and its rate limit.
 * Anything else must be the App's JWT, or an installation token of the last hour.
 */
export function authenticate(world: World, token: string | undefined): Caller {
  if (!token) return { world, account: world.account("ghost"), via: "anonymous", budget: "anonymous" };

  const [, role, login] = /^(admin|maintain|write|triage|read|none)-([\w-]+(?:\[bot\])?)$/.exec(token) ?? [];
  if (login) {
    const account = world.account(login);
    account.role = role as Role;
    return { world, account, via: "user", budget: `user ${account.id}` };
  }

  const workflow = /^actions(-read)?(?::(.+))?$/.exec(token);
  if (workflow) {
    const repo = world.repoNames.get(workflow[2]?.toLowerCase() ?? "");
    if (workflow[2] && !repo) throw unauthorized();
    const budget = `repository ${(repo ?? world.repos[0])?.id}`;
    const account = world.account("github-actions[bot]");
    return { world, account, via: "actions", budget, repo, readOnly: Boolean(workflow[1]) };
  }

  const account = world.account(`${world.app.slug}[bot]`);
  if (token.split(".").length === 3) {
    checkJwt(world, token);
    return { world, account, via: "jwt", budget: "app" };
  }
  const grant = world.installationTokens.get(token);
  if (!grant || grant.expiresAt <= world.clock.now() || !world.installations.includes(grant.installation)) {
    throw unauthorized();
  }
  const { installation } = grant;
  return { world, account, via: "installation", budget: `installation ${installation.id}`, installation };
}

/** Octokit recognises the messages about time, and corrects its clock from the `Date` header. */
function checkJwt({ app, clock }: World, jwt: string): void {
  const [header, payload = "", signature = ""] = jwt.split(".");
  const { iss, iat, exp } = readClaims(payload);
  if (app.privateKey) {
    const signed = createVerify("RSA-SHA256").update(`${header}.${payload}`);
    if (String(iss) !== String(app.id) || !signed.verify(app.privateKey, signature, "base64url")) {
      throw unauthorized("A JSON web token could not be decoded");
    }
  }
  const now = clock.now() / 1000;
  if (!(Number(iat) <= now)) {
    throw unauthorized(
      "'Issued at' claim ('iat') must be an Integer representing the time that the assertion was issued",
    );
  }
  if (!(Number(exp) > now)) {
    throw unauthorized(
      "'Expiration time' claim ('exp') must be a numeric value representing the future time at which the assertion expires",
    );
  }
  if (Number(exp) > now + 600) throw unauthorized("'Expiration time' claim ('exp') is too far in the future");
}

function readClaims(payload: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(Buffer.from(payload, "base64url").toString()) };
  } catch {
    throw unauthorized("A JSON web token could not be decoded");
  }
}
