import { buildAction, buildCli, PROJECT_ROOT } from "./bundles.ts";

await Promise.all([buildCli(PROJECT_ROOT), buildAction(PROJECT_ROOT)]);
