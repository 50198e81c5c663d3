import { nearest } from "../plan/problem.ts";
import { code, line } from "../render/text.ts";
import type { Grammar, Invocation, Options, Param, Params } from "./command.ts";
import { CONFIRM, expandPhrase } from "./phrases.ts";
import { UsageError } from "./refusal.ts";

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

  for (let token = pending.pop(); token !== undefined; token = pending.pop()) {
    const [, written, attached] = /^--([a-z][a-z-]*)(?:=(.*))?$/is.exec(token) ?? [];
    if (token === "--") words.push(...pending.splice(0).reverse());
    else if (written === undefined) words.push(token);
    else {
      const key = written.toLowerCase().replace(/^confirm$/, "force");
      const param = params.get(key);
      if (!param) throw unknownOption(command, key, Object.keys({ ...command.params, ...common }));
      const value = param.kind === "flag" ? attached !== "false" : (attached ?? pending.pop());
      if (value === undefined || params.has(/^--(.+)/.exec(String(value))?.[1] ?? "")) {
        throw new UsageError(line`${code(`--${key}`)} needs a value.`);
      }
      // Saying an option twice adds a line to it, rather than losing the first.
      options[key] = typeof options[key] === "string" ? `${options[key]}\n${value}` : value;
    }
  }
  // `complete 2 confirm`. After more words than that, it is the end of a summary.
  if (command.name === "complete" && words.length <= 2 && CONFIRM.test(words.at(-1) ?? "")) {
    words.pop();
    options.force = true;
  }
  return { command, words, options };
}

/** Gives each positional parameter its words, unless it was given by name. */
export function bindWords({ command, words, options }: Invocation<Grammar>, prefix: string): Options {
  const bound = { ...options };
  const rest = [...words];
  const howTo = code(`${prefix} ${usage(command)}`);
  for (const [name, param] of positionals(command)) {
    if (rest.length > 0) bound[name] ??= rest.splice(0, param.kind === "words" ? rest.length : 1).join(" ");
    if (param.required && bound[name] === undefined) {
      throw new UsageError(line`${name.toUpperCase()} is missing. Write ${howTo}.`);
    }
  }
  if (rest[0] !== undefined)
    throw new UsageError(line`${code(rest[0])} is one word too many. Write ${howTo}.`);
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
