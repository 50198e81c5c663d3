import { TERMINAL_PARAMS, TERMINAL_SECTIONS } from "../cli/table.ts";
import type { Grammar, Params } from "../shared/commands/command.ts";
import { usage } from "../shared/commands/grammar.ts";
import { paramUsage } from "../shared/commands/help.ts";
import { COMMENT_COMMANDS } from "../shared/commands/table.ts";
import { escapeInline, inlineCode, paragraphs } from "../shared/render/markdown.ts";
import { table } from "../shared/render/page.ts";

const paramTable = (params: Params): string =>
  Object.keys(params).length === 0
    ? ""
    : table(
        ["Argument", "Meaning"],
        Object.entries(params).map(([name, param]) => [
          inlineCode(paramUsage(name, param)),
          escapeInline(param.help),
        ]),
      );

function entry(command: Grammar): string {
  const inComments = COMMENT_COMMANDS.some(
    ({ name, terminalOnly }) => name === command.name && !terminalOnly,
  );
  const notes = [
    `${command.summary}.`,
    command.aliases && `Also ${command.aliases.map(inlineCode).join(", ")}.`,
    !inComments && "Terminal only.",
  ];
  return paragraphs(
    `### ${inlineCode(usage(command))}`,
    notes.filter(Boolean).join(" "),
    paramTable(command.params),
  );
}

/** The text of docs/reference.md. */
export const referenceText = (): string =>
  `${paragraphs(
    "# Command reference",
    "`npm run reference` makes this page from the table of commands. [Commands](commands.md) gives the rules that they share.",
    "## Common options",
    "The tools take only `--plan` and `--json`, and a comment only `--plan`.",
    paramTable(TERMINAL_PARAMS),
    ...TERMINAL_SECTIONS.flatMap(([heading, commands]) => [`## ${heading}`, ...commands.map(entry)]),
  )}\n`;
