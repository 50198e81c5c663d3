import { execFileSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import type { Body } from "../http/messages.ts";
import type { StandIn } from "../index.ts";

/** Where one of GitHub's own actions is used. */
export interface Place {
  github: StandIn;
  /** The repository on disk. */
  origin: string;
  sha: string;
  workspace: string;
  artifacts: string;
  /** The job's own token. */
  token: string;
  env: NodeJS.ProcessEnv;
}

/** Each takes the step's inputs, returns its outputs, and throws where the real one would fail. */
export const ACTIONS: Record<string, (inputs: Body, place: Place) => Body> = {
  "actions/checkout"(inputs, { origin, sha, workspace, token, env }) {
    const git = (...args: string[]) => execFileSync("git", args, { cwd: workspace, env, stdio: "pipe" });
    const { ref = "", token: given = token, "sparse-checkout": sparse } = inputs;
    if (!given) throw new Error("Input required and not supplied: token");
    const branch = ref || "main";
    git("init", "-q");
    git("remote", "add", "origin", `file://${origin}`);
    if (inputs["fetch-depth"] === "0") git("fetch", "-q", "origin", "+refs/heads/*:refs/remotes/origin/*");
    else git("fetch", "-q", "--depth=1", "origin", `+${ref || sha}:refs/remotes/origin/${branch}`);
    if (sparse) git("sparse-checkout", "set", sparse);
    git("checkout", "-q", "-B", branch, ref ? `origin/${ref}` : sha);
    const persists = inputs["persist-credentials"] !== "false";
    if (persists) git("config", "http.extraheader", `AUTHORIZATION: bearer ${given}`);
    // A folder asks for no credentials, so without them a push goes nowhere.
    if (!persists || given === "actions-read")
      git("config", "remote.origin.pushurl", join(workspace, "denied"));
    return {};
  },
  "actions/upload-artifact"({ name, path }, { artifacts }) {
    if (existsSync(path)) cpSync(path, join(artifacts, name), { recursive: true });
    return {};
  },
  "actions/download-artifact"({ name, path }, { artifacts }) {
    cpSync(join(artifacts, name), path, { recursive: true });
    return {};
  },
  "actions/create-github-app-token"(inputs, { github }) {
    if (!inputs["app-id"] || !inputs["private-key"]) throw new Error("Input required and not supplied");
    return { token: github.repo.installationToken() };
  },
};
