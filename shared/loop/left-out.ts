import { someOf } from "../render/text.ts";

/** Why the loop leaves a change out of its commits. */
const REASONS = {
  ignored: "git ignored it before the run",
  uncommitted: "it was changed outside a run",
  secret: "files of that name hold secrets",
  dependencies: "installed dependencies",
  token: "it holds a token or a private key; take that out",
  repository:
    "a nested repository, or a submodule with unpublished work; remove its .git folder, or commit and push there",
  overlap: "a person has uncommitted work there",
  misnamed: "its name is not UTF-8; rename it",
};

export type Reason = keyof typeof REASONS;

/** Whether a commit that lacks such a change lacks part of the work, so that its step is not done. */
export const spoilsWork = (reason: Reason): boolean =>
  ["token", "repository", "overlap", "misnamed"].includes(reason);

const SECRET_FILE =
  /(^|\/)(\.env([._-].*)?|[^/]+\.env|\.envrc|\.dev\.vars|[._]netrc|\.pgpass|\.pypirc|\.htpasswd|\.git-credentials|\.aws\/credentials|\.docker\/config\.json|\.kube\/config|credentials\.json|client_secret[^/]*\.json|\.?secrets\.(json|ya?ml|toml)|master\.key|id_(rsa|dsa|ecdsa|ed25519)|[^/]+\.(p12|pfx|jks|keystore|tfstate(\.backup)?))$/i;
const TEMPLATE = /[._-](example|sample|template|dist|defaults|schema)(\.\w+)?$|\.[cm]?[jt]s$/i;
const INSTALLED =
  /^(.*?\/)??(node_modules|bower_components|jspm_packages|\.pnpm-store|\.venv|venv(?=\/(bin|lib|lib64|include|pyvenv\.cfg)(\/|$))|site-packages|__pycache__|\.tox|\.terraform|\.gradle|vendor\/bundle)(?=\/|$)/s;

/** Whether a new file's name alone keeps it out of git: the path to report, and why. */
export function privateByName(path: string): [string, Reason] | undefined {
  const [folder] = INSTALLED.exec(path) ?? [];
  if (folder) return [folder, "dependencies"];
  return SECRET_FILE.test(path) && !TEMPLATE.test(path) ? [path, "secret"] : undefined;
}

/** A sentence for each reason. */
export function describeLeftOut(entries: { path: string; reason: Reason }[]): string[] {
  return Object.entries(REASONS).flatMap(([reason, text]) => {
    const paths = entries.flatMap((entry) => (entry.reason === reason ? entry.path : []));
    return paths.length > 0 ? `${someOf(paths)} (${text}).` : [];
  });
}
