type Environment = NodeJS.ProcessEnv;

/** What GitHub's runner gives an action, its inputs included. */
const RUNNER_NAME = /^(INPUT_|ACTIONS_|(GITHUB|GH)_TOKEN$)/;
const SECRET_NAME =
  /TOKEN(?!IZER)|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|APIKEY|(^|[_-])(KEYS?|PASS|PAT|AUTH|AUTHORIZATION|COOKIE|JWT|BEARER|DSN|WEBHOOK|CREDS)([_-]|$)|_PWD$|CONNECTION_?STRING/i;
/** These hold no secret, but get one for whoever asks. */
const BROKER_NAME = /ASKPASS|^(GPG_AGENT_INFO|KUBECONFIG)$/;
/** git's settings only work as a set, so all go if one can carry credentials. */
const GIT_SETTING = /^GIT_CONFIG_(COUNT|KEY_\d+|VALUE_\d+|PARAMETERS)$/;
const GIT_CREDENTIALS = /extraheader|credential|insteadof|cookie|pass|token/i;
/** Names such as AUTH_DOMAIN, whose values honest code repeats. */
const ABOUT_A_SECRET =
  /(?<!WEBHOOK)_(UR[LI]|ENDPOINT|HOST|DOMAIN|ISSUER|AUDIENCE|FILE|PATH|NAME|TYPE|HEADER)$|PUBLI(C|SHABLE)_|^GIT_CONFIG_KEY/i;
const PASSWORD_IN_URL = /:\/\/[^/\s:@]*:[^/\s@]+@/;
/** A long word of mixed letters and digits. A commit's id looks the same, so its name tells it apart. */
const OPAQUE = /^(?=.*\d)(?=.*[a-z])[a-z\d+_=-]{32,}$/i;
const PUBLIC_NAME = /(SHA1?|COMMIT|REVISION|HASH|_ID|NAME|BRANCH|REF|VERSION|^STEPSYNC_STEP)$/i;

/** What follows the first row of a private key. */
const REST_OF_KEY = /[a-zA-Z\d+/=\s\\]*-----END [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----/.source;

/** Tokens whose makers gave them a recognisable form. */
const TOKEN = new RegExp(
  [
    new RegExp(
      String.raw`-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----(?:\s|\\n){1,20}[\w+/:, -]{20,}(?:${REST_OF_KEY})?`,
    ),
    /\bgh[pousr]_[A-Za-z\d]{36,}/,
    /\bgithub_pat_\w{60,}/,
    /\bglpat-[\w-]{20,}/,
    /\bnpm_[A-Za-z\d]{36,}/,
    /\bsk-(?:ant|proj|svcacct)-[\w-]{32,}/,
    /\b[sr]k_live_[A-Za-z\d]{20,}/,
    /\bxox[abprs]-\d[\w-]{20,}/,
    /\bAIza[\w-]{35}/,
    /\b(?:AKIA|ASIA)[A-Z\d]{16}\b(?<!EXAMPLE)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

const holdsSecret = (name: string, value: string): boolean =>
  SECRET_NAME.test(name) ||
  PASSWORD_IN_URL.test(value) ||
  value.search(TOKEN) >= 0 ||
  (OPAQUE.test(value) && !PUBLIC_NAME.test(name));

const without = (env: Environment, drops: (name: string, value: string) => boolean): Environment =>
  Object.fromEntries(Object.entries(env).filter(([name, value = ""]) => !drops(name, value)));

/** For a workflow, whose author chose its other variables for these very commands. */
export const withoutRunnerTokens = (env: Environment): Environment =>
  without(env, (name) => RUNNER_NAME.test(name));

/** For commands that an agent may have written. Only the variables in `passed` may hold a secret. */
export function withoutSecrets(env: Environment, passed: string[] = []): Environment {
  const gitIsSecret = Object.entries(env).some(
    ([name, value = ""]) => GIT_SETTING.test(name) && (GIT_CREDENTIALS.test(value) || holdsSecret("", value)),
  );
  return without(env, (name, value) => {
    if (passed.includes(name)) return false;
    if (GIT_SETTING.test(name)) return gitIsSecret;
    return RUNNER_NAME.test(name) || BROKER_NAME.test(name) || holdsSecret(name, value);
  });
}

/** Short words, paths and local addresses would match honest text. */
const COMMONPLACE = /^.{0,11}$|^[~.]?\/|^[a-z_ -]*$|localhost|127\.0\.0\.1/;

/** The values that must not reach a commit. */
export const secretValues = (env: Environment): string[] =>
  Object.entries(env).flatMap(([name, value = ""]) => {
    const secret = ABOUT_A_SECRET.test(name) ? PASSWORD_IN_URL.test(value) : holdsSecret(name, value);
    return secret && !COMMONPLACE.test(value) ? value : [];
  });

/** The tokens in a text: those of a known form, and the `known` values. */
export const secretsIn = (text: string, known: string[]): string[] => [
  ...(text.match(TOKEN) ?? []),
  ...known.filter((value) => text.includes(value)),
];

/** `text` without the secrets that were not already in what `before` gives. */
export function redacted(text: string, known: string[], before = (): string => ""): string {
  // One secret may hold another, and would not be found once that is gone.
  const found = secretsIn(text, known).sort((a, b) => b.length - a.length);
  const old = found.length > 0 ? before() : "";
  return found.reduce(
    (rest, secret) => (old.includes(secret) ? rest : rest.replaceAll(secret, "REDACTED")),
    text,
  );
}

/** The end of some output may begin inside a private key, which has then lost the row that it is known by. */
export const withoutCutKey = (end: string): string => end.replace(new RegExp(`^${REST_OF_KEY}`), "REDACTED");
