import { fail } from "./log.ts";
import { runAction } from "./run.ts";

runAction(process.env).catch((thrown: unknown) =>
  fail(thrown instanceof Error ? thrown.message : String(thrown)),
);
