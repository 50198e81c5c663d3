import { buildAction, buildPackage, PROJECT_ROOT } from "./bundles.ts";

await Promise.all([buildPackage(PROJECT_ROOT), buildAction(PROJECT_ROOT)]);
