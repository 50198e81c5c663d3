#!/usr/bin/env node
// From version 22, Node can keep compiled code between runs, but only for the files that load after this call.
require("node:module").enableCompileCache?.();
require("./program.cjs");
