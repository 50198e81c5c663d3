import { getTransformStream } from "@probot/pino";
import { type Logger, pino } from "pino";
import { GitHubError, withoutQuoted } from "../shared/github/errors.ts";
import type { Settings } from "./settings.ts";

/** One line, without what a user wrote. */
export const forLog = (message: string): string => withoutQuoted(message).replace(/\p{Cc}+/gu, " ");

/** An error's other fields can hold a whole webhook, a request's token or Redis's password. */
export function describeError(thrown: unknown): object {
  if (!(thrown instanceof Error)) return { type: typeof thrown };
  const message = forLog(thrown.message);
  if (thrown instanceof GitHubError) return { type: thrown.kind, message };
  const stack = thrown.message ? thrown.stack?.split(thrown.message).at(-1) : thrown.stack;
  return { type: thrown.name, message, stack };
}

export async function openLog({ LOG_LEVEL, LOG_FORMAT, NODE_ENV }: Settings): Promise<Logger> {
  const logFormat = LOG_FORMAT ?? (NODE_ENV === "production" ? "json" : "pretty");
  const format = await getTransformStream({ logFormat });
  format.pipe(process.stdout);
  return pino(
    {
      name: "stepsync",
      level: LOG_LEVEL,
      serializers: { err: describeError },
      // Probot's log of requests holds their addresses and headers, signatures among them.
      onChild(child) {
        if (child.bindings().name === "http") child.level = "silent";
      },
    },
    format,
  );
}
