import { buildPackage, PROJECT_ROOT } from "./bundles.ts";

// npm runs this on install and pack. The Action's bundle is committed, so it is left as it is.
await buildPackage(PROJECT_ROOT);
