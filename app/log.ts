import { getTransformStream } from "@probot/pino";
import { type Logger, pino } from "pino";
import { GitHubError } from "../shared/github/errors.ts";
import type { Settings } from "./settings.ts";

/** Where GitHub's and Node's messages repeat what a user wrote, they put it in quotes. */
export const withoutQuoted = (message: string): string =>
  message.replace(/(?<!\w)["'`].*["'`]/s, "…").replace(/\p{Cc}+/gu, " ");

/** An error's other fields can hold a whole webhook, a request's token or Redis's password. */
function describe(thrown: unknown): object {
  if (!(thrown instanceof Error)) return { type: typeof thrown };
  const message = withoutQuoted(thrown.message);
  if (thrown instanceof GitHubError) return { type: thrown.kind, message };
  return { type: thrown.name, message, stack: thrown.stack?.split(thrown.message).at(-1) };
}

export async function openLog({ LOG_LEVEL, LOG_FORMAT, NODE_ENV }: Settings): Promise<Logger> {
  const logFormat = LOG_FORMAT ?? (NODE_ENV === "production" ? "json" : "pretty");
  const format = await getTransformStream({ logFormat });
  format.pipe(process.stdout);
  return pino(
    {
      name: "stepsync",
      level: LOG_LEVEL,
      serializers: { err: describe },
      // Probot's log of requests holds their addresses and headers, signatures among them.
      onChild(child) {
        if (child.bindings().name === "http") child.level = "silent";
      },
    },
    format,
  );
}
