import { readFileSync } from "node:fs";
import { test } from "vitest";
import { checkMirror, HOSTS } from "../support/hosts.ts";
import { BUILD } from "../support/project.ts";

const plan = readFileSync(new URL("../demo/checkout.yaml", import.meta.url), "utf8");

test.each(HOSTS)(
  "the built %s mirrors a plan, after which no host writes or makes over two requests",
  (host) => checkMirror(host, "checkout.yaml", plan, BUILD),
);
