import type { Grammar, Param, Params, Report } from "./command.ts";
import { usage } from "./grammar.ts";

export type Sections = [heading: string, commands: Grammar[]][];

/** Each host has its own list of commands to explain, under this one grammar. */
export const HELP = {
  name: "help",
  aliases: ["帮助"],
  summary: "List the commands, or explain one",
  params: { command: { kind: "word", help: "The command to explain" } },
} satisfies Grammar;

export const helpReport = (block: string): Report => ({
  lines: () => [{ block }],
  data: () => ({ help: block }),
});

/** `STEP`, `--force` or `--owner NAME` */
export function paramUsage(name: string, { kind, value }: Param): string {
  if (kind === "flag") return `--${name}`;
  return kind === "option" ? `--${name} ${value ?? "VALUE"}` : name.toUpperCase();
}

function columns(rows: [string, string][], width = Math.max(...rows.map(([left]) => left.length))): string {
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}

const paramRows = (params: Params): [string, string][] =>
  Object.entries(params).map(([name, param]) => [paramUsage(name, param), param.help]);

export function overview(all: Sections, common: Params, prefix: string): string {
  const sections: Sections = all.map(([heading, commands]) => [
    heading,
    commands.filter(({ spellingOf }) => !spellingOf),
  ]);
  const spellings = all.flatMap(([, commands]) => commands.filter(({ spellingOf }) => spellingOf));
  const width = Math.max(
    ...sections.flatMap(([, commands]) => commands.map((command) => usage(command).length)),
  );
  const rowsOf = (command: Grammar): [string, string][] => {
    const others = spellings.flatMap(({ name, spellingOf }) => (spellingOf === command.name ? name : []));
    const also: [string, string][] = others.length > 0 ? [["", `Also: ${others.join(", ")}`]] : [];
    return [[usage(command), command.summary], ...also];
  };
  return [
    `Usage: ${prefix} [COMMAND] [OPTIONS]`,
    ...sections.map(([heading, commands]) => `${heading}\n${columns(commands.flatMap(rowsOf), width)}`),
    `Common options\n${columns(paramRows(common), width)}`,
    `"${prefix} help COMMAND" gives a command's options and other names.`,
  ].join("\n\n");
}

export function commandHelp(command: Grammar, common: Params, prefix: string): string {
  return [
    `Usage: ${prefix} ${usage(command)}`,
    `${command.summary}.`,
    columns(paramRows({ ...command.params, ...common })),
    ...(command.aliases ? [`Also: ${command.aliases.join(", ")}`] : []),
  ].join("\n\n");
}
