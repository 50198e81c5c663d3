import { createPrivateKey } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { getPrivateKey } from "@probot/get-private-key";
import * as z from "zod/mini";
import { UsageError } from "../shared/commands/refusal.ts";

const whole = (least: number, most: number) => {
  const error = `must be a whole number from ${least} to ${most}`;
  return z.pipe(z.coerce.number({ error }), z.int({ error }).check(z.gte(least, error), z.lte(most, error)));
};
const oneOf = <const Word extends string>(...words: Word[]) =>
  z.enum(words, { error: `must be one of ${words.join(", ")}` });
const address = (protocol: RegExp, example: string) =>
  z.optional(z.url({ protocol, error: `must be an address such as ${example}` }));

/** These count under any Probot. The rest are for the server of `stepsync serve`. */
const workSchema = z.object({
  REDIS_URL: address(/^rediss?$/, "redis://localhost:6379"),
  CONCURRENCY: z._default(whole(1, 1000), 16),
  CATCH_UP_MINUTES: z._default(whole(1, 10_080), 360),
  NODE_ENV: z.optional(z.string()),
});

const schema = z.object({
  APP_ID: z.optional(whole(1, 2 ** 40)),
  WEBHOOK_SECRET: z.optional(z.string()),
  WEBHOOK_PATH: z._default(z.string().check(z.startsWith("/", "must start with /")), "/api/github/webhooks"),
  WEBHOOK_URL: address(/^https?$/, "https://stepsync.example.com/api/github/webhooks"),
  WEBHOOK_PROXY_URL: address(/^https?$/, "https://smee.io/CHANNEL"),
  HOST: z._default(z.string(), "localhost"),
  PORT: z._default(whole(1, 65_535), 3000),
  GITHUB_API_URL: address(/^https?$/, "https://github.example.com/api/v3"),
  GHE_HOST: z.optional(z.string()),
  GHE_PROTOCOL: z._default(oneOf("https", "http"), "https"),
  ...workSchema.shape,
  LOG_LEVEL: z._default(oneOf("trace", "debug", "info", "warn", "error", "fatal", "silent"), "info"),
  LOG_FORMAT: z.optional(oneOf("json", "pretty")),
});

export type WorkSettings = z.infer<typeof workSchema>;
export type Settings = z.infer<typeof schema>;

export interface Credentials {
  appId: number;
  privateKey: string;
  secret: string;
}

const readEnvFile = (cwd: string): NodeJS.ProcessEnv =>
  existsSync(join(cwd, ".env")) ? { ...parseEnv(readFileSync(join(cwd, ".env"), "utf8").trimStart()) } : {};

/** An empty variable counts as unset. */
const merged = (...envs: NodeJS.ProcessEnv[]): NodeJS.ProcessEnv =>
  Object.fromEntries(envs.flatMap(Object.entries).filter(([, value]) => value?.trim()));

/** The environment, over `.env`. */
export const readEnvironment = (cwd: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  merged(readEnvFile(cwd), env);

/** The messages name no value, since any of them may hold a secret. */
function parse<Parsed>(shape: z.ZodMiniType<Parsed>, env: NodeJS.ProcessEnv): Parsed {
  const { data, error } = z.safeParse(shape, merged(env));
  if (error) throw new UsageError(...error.issues.map(({ path, message }) => `${path.join()} ${message}.`));
  return data;
}

export const parseSettings = (env: NodeJS.ProcessEnv): Settings => parse(schema, env);
export const parseWorkSettings = (env: NodeJS.ProcessEnv): WorkSettings => parse(workSchema, env);

/** What Probot falls back on. With it, anyone could sign a command in a maintainer's name. */
export const DEFAULT_SECRET = "development";

export const unsafeSecret = (fault: string): UsageError =>
  new UsageError(
    `WEBHOOK_SECRET is ${fault}. Set it to a long random secret, here and on the App's settings page.`,
  );

export const apiUrlOf = ({ GITHUB_API_URL, GHE_HOST, GHE_PROTOCOL }: Settings): string | undefined =>
  GITHUB_API_URL ?? (GHE_HOST && `${GHE_PROTOCOL}://${GHE_HOST}/api/v3`);

/** There are none until an App has been registered. */
export function readCredentials(
  cwd: string,
  env: NodeJS.ProcessEnv,
  settings: Settings,
): Credentials | undefined {
  const { APP_ID: appId, WEBHOOK_SECRET: secret } = settings;
  if (!appId) {
    if (settings.NODE_ENV !== "production" && !env.PRIVATE_KEY && !env.PRIVATE_KEY_PATH) return undefined;
    throw new UsageError("APP_ID is not set. Set it to the App ID on the App's settings page.");
  }
  if (!secret || secret === DEFAULT_SECRET) throw unsafeSecret(secret ? "Probot's default" : "not set");
  try {
    const privateKey = getPrivateKey({ cwd, env }) ?? "";
    createPrivateKey(privateKey);
    return { appId, privateKey, secret };
  } catch {
    throw new UsageError(
      "The App's private key could not be read. Set PRIVATE_KEY to the text of its .pem file, or PRIVATE_KEY_PATH to the file.",
    );
  }
}
