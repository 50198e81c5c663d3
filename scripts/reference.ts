import { TERMINAL_PARAMS, TERMINAL_SECTIONS } from "../cli/table.ts";
import type { Grammar, Params } from "../shared/commands/command.ts";
import { usage } from "../shared/commands/grammar.ts";
import { paramUsage } from "../shared/commands/help.ts";
import { COMMENT_COMMANDS } from "../shared/commands/table.ts";
import { escapeInline, inlineCode, paragraphs } from "../shared/render/markdown.ts";

/** Where the page first explains each argument, by that explanation. */
type Explained = Map<string, string>;

/** An argument is explained once. After that an option points back there, and any other shows in the usage alone. */
function paramList(params: Params, place: string, explained: Explained): string {
  const items: string[] = [];
  const repeated = new Map<string, string[]>();
  for (const [name, param] of Object.entries(params)) {
    const item = `- ${inlineCode(paramUsage(name, param))}: ${escapeInline(param.help)}`;
    const earlier = explained.get(item);
    if (earlier === undefined) {
      explained.set(item, place);
      items.push(item);
    } else if (param.kind === "option" || param.kind === "flag")
      repeated.set(earlier, [...(repeated.get(earlier) ?? []), inlineCode(`--${name}`)]);
  }
  for (const [earlier, names] of repeated) items.push(`- ${names.join(", ")}: as for ${earlier}`);
  return items.join("\n");
}

const worksInComments = (command: Grammar): boolean =>
  COMMENT_COMMANDS.some(({ name, terminalOnly }) => name === command.name && !terminalOnly);

function section(heading: string, commands: Grammar[], explained: Explained): string {
  const inComments = commands.filter(worksInComments);
  const isForTerminal = inComments.length < commands.length / 2;
  const exceptions = inComments.map(({ name }) => inlineCode(name)).join(", ");
  const entry = (command: Grammar): string => {
    const notes = [
      `**${inlineCode(usage(command))}**: ${command.summary}.`,
      command.aliases && `Also ${command.aliases.map(inlineCode).join(", ")}.`,
      !isForTerminal && !worksInComments(command) && "Terminal only.",
    ];
    return paragraphs(
      notes.filter(Boolean).join(" "),
      paramList(command.params, inlineCode(command.name), explained),
    );
  };
  return paragraphs(
    `## ${heading}`,
    isForTerminal ? `Apart from ${exceptions}, these work only in a terminal.` : "",
    ...commands.map(entry),
  );
}

/** The text of docs/reference.md. */
export function referenceText(): string {
  const explained: Explained = new Map();
  return `${paragraphs(
    "# Command reference",
    "`npm run reference` makes this page. [Commands](commands.md) gives the shared rules. Each argument is explained where it first appears.",
    "## Common options",
    "The [tools](#tools) take only `--plan` and `--json`, and a comment only `--plan`.",
    paramList(TERMINAL_PARAMS, "the [plan commands](#common-options)", explained),
    ...TERMINAL_SECTIONS.map(([heading, commands]) => section(heading, commands, explained)),
  )}\n`;
}
