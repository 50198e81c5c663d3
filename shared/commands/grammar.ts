import { nearest } from "../plan/problem.ts";
import { code, line } from "../render/text.ts";
import type { Grammar, Invocation, Options, Param, Params } from "./command.ts";
import { CONFIRM, expandPhrase } from "./phrases.ts";
import { UsageError } from "./refusal.ts";

const OPTION = /^--([a-z][a-z-]*)(?:=(.*))?$/is;
const TRUE_OR_FALSE = /^(true|false)$/i;

/** The commands that the CLI adds to the table, in the order of its help. Comments and MCP know only their names. */
export const TERMINAL_TOOLS = [
  "init",
  "doctor",
  "uninstall",
  "check",
  "sync",
  "import",
  "export",
  "emit-update-plan",
  "hook",
  "mcp",
  "run",
  "dispatch",
  "serve",
  "merge-driver",
] as const;

const isPositional = ({ kind }: Param): boolean => kind !== "option" && kind !== "flag";

export const positionals = ({ params }: Grammar): [string, Param][] =>
  Object.entries(params).filter(([, param]) => isPositional(param));

/** `complete STEP [SUMMARY]` */
export const usage = (command: Grammar): string =>
  [
    command.name,
    ...positionals(command).map(([name, { required }]) =>
      required ? name.toUpperCase() : `[${name.toUpperCase()}]`,
    ),
  ].join(" ");

export function findCommand<C extends Grammar>(table: C[], word: string, prefix: string): C {
  const name = word.normalize("NFKC").toLowerCase().replaceAll("_", "-");
  const namesOf = (command: C): string[] => [command.name, ...(command.aliases ?? [])];
  const found = table.find((command) => namesOf(command).includes(name));
  if (found) return found;
  if (TERMINAL_TOOLS.some((tool) => tool === name))
    throw new UsageError(line`${code(name)} works only in a terminal, as ${code(`stepsync ${name}`)}.`);
  if (name === "undo")
    throw new UsageError(
      line`There is no command ${code(word)}. Give the command that the reply offers under "To undo this", or restore the plan file with git.`,
    );
  const names = table.flatMap(namesOf);
  const meant =
    nearest(name, names) ??
    names.find((each) => name.length > 2 && (each.startsWith(name) || name.startsWith(each)));
  const hint = meant
    ? line`Did you mean ${code(`${prefix} ${meant}`)}?`
    : line`${code(`${prefix} help`)} lists them.`;
  throw new UsageError(line`There is no command ${code(word)}. ${hint}`);
}

/**
 * Only `--name` starts an option. Prose is full of single dashes ("- item", "-5%"), and they stay text.
 * With no command it means `status`.
 */
export function parseCommand<C extends Grammar>(
  table: C[],
  common: Params,
  argv: string[],
  prefix: string,
): Invocation<C> {
  const leading = leadingOptions(argv, common);
  const [name = "status", ...rest] = expandPhrase(argv.slice(leading));
  const command = findCommand(table, name, prefix);
  const params = new Map(Object.entries({ ...common, ...command.params }));
  const pending = [...argv.slice(0, leading), ...rest].reverse();
  const words: string[] = [];
  const options: Options = {};

  const textStartsAt = positionals(command).findIndex(([, { kind }]) => kind === "words");
  for (let token = pending.pop(); token !== undefined; token = pending.pop()) {
    const [, written, attached] = OPTION.exec(token) ?? [];
    if (token === "--") words.push(...pending.splice(0).reverse());
    else if (written === undefined) words.push(token);
    else {
      const key = written.toLowerCase().replace(/^confirm$/, "force");
      const param = params.get(key);
      if (!param) throw unknownOption(command, key, Object.keys({ ...command.params, ...common }));
      if (param.kind === "flag") {
        options[key] = flagValue(
          key,
          attached ?? (TRUE_OR_FALSE.test(pending.at(-1) ?? "") ? pending.pop() : "yes"),
        );
        continue;
      }
      const value = attached ?? pending.pop();
      if (value === undefined || params.has(/^--(.+)/.exec(value)?.[1] ?? ""))
        throw new UsageError(line`${code(`--${key}`)} needs a value.`);
      if (textStartsAt >= 0 && words.length > textStartsAt) refuseSecondValue(key, pending.at(-1));
      // Saying an option twice adds a line to it, rather than losing the first.
      options[key] = typeof options[key] === "string" ? `${options[key]}\n${value}` : value;
    }
  }
  // `complete step 2`
  if (
    positionals(command)[0]?.[1].kind === "step" &&
    /^step \d+\b/i.test(words.slice(0, 2).join(" ")) &&
    words.length > 1
  )
    words.shift();
  // `complete 2 confirm`. After more words than that, it is the end of a summary.
  if (command.confirmable && words.length <= 2 && CONFIRM.test(words.at(-1) ?? "")) {
    words.pop();
    options.force = true;
  }
  return { command, words, options };
}

function flagValue(key: string, word = ""): boolean {
  if (/^(true|yes|1)$/i.test(word)) return true;
  if (/^(false|no|0)$/i.test(word)) return false;
  throw new UsageError(line`${code(`--${key}`)} takes no value. Give it alone, or leave it out.`);
}

/** After `add Parser --outputs a.ts`, a `b.ts` would otherwise join the name, and go unchecked. */
function refuseSecondValue(key: string, next: string | undefined): void {
  if (next === undefined || next === "--" || OPTION.test(next)) return;
  throw new UsageError(
    line`${code(`--${key}`)} takes one value, and ${code(next)} is a second. Put commas between items, and quotes around text or a glob.`,
  );
}

/** Gives each positional parameter its words, unless it was given by name. `more` adds lines to parameters. */
export function bindWords(
  { command, words, options }: Invocation<Grammar>,
  prefix: string,
  more: Record<string, string> = {},
): Options {
  const bound = { ...options };
  const rest = [...words];
  const howTo = code(`${prefix} ${usage(command)}`);
  for (const [name, param] of positionals(command)) {
    if (rest.length > 0)
      bound[name] ??= rest.splice(0, param.kind === "words" ? rest.length : 1).join(param.list ? "\n" : " ");
    if (param.required && bound[name] === undefined && !more[name]) {
      throw new UsageError(line`${name.toUpperCase()} is missing. Write ${howTo}.`);
    }
  }
  if (rest[0] !== undefined)
    throw new UsageError(
      line`${code(rest[0])} is one word too many. Write ${howTo}, and name a plan with ${code("--plan")}.`,
    );
  for (const [name, text] of Object.entries(more))
    if (text) bound[name] = bound[name] ? `${bound[name]}\n${text}` : text;
  for (const [name, param] of Object.entries(command.params))
    if (param.kind === "flag") bound[name] = bound[name] === true;
  return bound;
}

/** How many words stand before the command's name. */
function leadingOptions(argv: string[], common: Params): number {
  let length = 0;
  while (argv[length]?.startsWith("--"))
    length += common[argv[length]?.slice(2) ?? ""]?.kind === "option" ? 2 : 1;
  return length;
}

function unknownOption(command: Grammar, key: string, names: string[]): UsageError {
  const meant = nearest(key, names);
  const hint = meant ? `Did you mean --${meant}?` : `It takes --${names.join(", --")}.`;
  return new UsageError(line`${code(command.name)} has no option ${code(`--${key}`)}. ${hint}`);
}
