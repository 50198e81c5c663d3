import { getInput } from "@actions/core";

export interface Inputs {
  token: string;
  plan: string | undefined;
  mirror: boolean;
  comment: boolean;
  verify: boolean;
  dryRun: boolean;
}

function flag(name: string, otherwise: boolean): boolean {
  const given = getInput(name).toLowerCase() || String(otherwise);
  if (given === "true" || given === "false") return given === "true";
  throw new Error(`The input "${name}" is "${given}". Write true or false.`);
}

export function readInputs(): Inputs {
  const token = getInput("token") || process.env.GITHUB_TOKEN;
  if (!token) throw new Error('The input "token" is empty. Leave it out, or give it a token.');
  return {
    token,
    plan: getInput("plan") || undefined,
    mirror: flag("mirror", true),
    comment: flag("comment", true),
    verify: flag("verify", false),
    dryRun: flag("dry-run", false),
  };
}
