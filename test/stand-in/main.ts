import { parseArgs } from "node:util";
import { startStandIn } from "./index.ts";

const USAGE = `Usage: npm run -s stand-in -- [--port P] [--repo OWNER/NAME] [--git DIR]
         [--no-limits] [--latency MS] [--webhook-url URL] [--webhook-secret SECRET]`;

const PUSH_POLL_MS = 250;

function wholeNumber(flag: string, text: string): number {
  if (!/^\d+$/.test(text)) throw new Error(`--${flag} takes a whole number, not "${text}".`);
  return Number(text);
}

try {
  const { values } = parseArgs({
    options: {
      port: { type: "string", default: "0" },
      repo: { type: "string" },
      git: { type: "string" },
      "no-limits": { type: "boolean" },
      latency: { type: "string", default: "0" },
      "webhook-url": { type: "string" },
      "webhook-secret": { type: "string" },
    },
  });
  const github = await startStandIn({
    port: wholeNumber("port", values.port),
    repo: values.repo,
    git: values.git,
    limits: values["no-limits"] ? false : undefined,
    latencyMs: wholeNumber("latency", values.latency),
    webhook: { url: values["webhook-url"], secret: values["webhook-secret"] },
  });
  if (values["webhook-url"]) setInterval(github.noticePushes, PUSH_POLL_MS);
  console.log(`Listening on ${github.url}\nIssues: ${github.repo.url}/issues`);
} catch (error) {
  console.error(`${(error as Error).message}\n${USAGE}`);
  process.exitCode = 2;
}
