import { code, line } from "../render/text.ts";
import { COMMON_PARAMS, type Invocation } from "./command.ts";
import { COMMAND_LINE } from "./command-line.ts";
import { parseCommand } from "./grammar.ts";
import { findMisplaced, misplacedError } from "./misplaced.ts";
import { messageRows, ownWords } from "./own-words.ts";
import { rowsInProse } from "./prose.ts";
import { UsageError } from "./refusal.ts";
import { COMMENT_COMMANDS } from "./table.ts";

const MAX_COMMANDS = 50;

/** A command's words, and the lines under it. */
export interface WrittenCommand {
  text: string;
  below: string[];
  /** It follows other words on its line, so it gets a hint and is not run. */
  misplaced?: true;
}

/** The commands in a comment: those that start a line, outside quotations, code and HTML. */
export function findCommands(body: string): WrittenCommand[] {
  const text = body.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  if (!COMMAND_LINE.test(text)) return [];
  const rows = messageRows(text.split("\n"));
  const starts = rows.map((row) => {
    const prefix = COMMAND_LINE.exec(row);
    return prefix?.index === 0 ? prefix[0].length : undefined;
  });
  const meant = rowsInProse(rows, starts);
  const commands: WrittenCommand[] = [];
  for (const [index, row] of rows.entries()) {
    if (meant.has(index)) commands.push({ text: row.slice(starts[index]), below: [] });
    else commands.at(-1)?.below.push(row);
  }
  return commands;
}

/** What a new comment calls for an answer to: its commands, or else one that was put in the wrong place. */
export function findAttempts(body: string): WrittenCommand[] {
  const commands = findCommands(body);
  const text = commands.length > 0 ? undefined : findMisplaced(body);
  return text ? [{ text, below: [], misplaced: true }] : commands;
}

/** Throws a `UsageError` if any of them is not understood. */
export function parseCommands(commands: WrittenCommand[]): Invocation[] {
  if (commands.length > MAX_COMMANDS)
    throw new UsageError(`A comment can hold ${MAX_COMMANDS} commands. Split this one.`);
  return commands.map(({ text, below, misplaced }) => {
    if (misplaced) throw misplacedError(text);
    const invocation = parseCommand(COMMENT_COMMANDS, COMMON_PARAMS, splitWords(text), "/project");
    const { command } = invocation;
    if (command.terminalOnly) {
      throw new UsageError(
        line`${code(command.name)} works only in a terminal. Here, comment on the plan's issue or add ${code("--plan NAME")}.`,
      );
    }
    return { ...invocation, below: ownWords(below) };
  });
}

/** Splits at spaces. A quote groups words only if it opens one word and closes another, so "it's" is safe. */
function splitWords(text: string): string[] {
  const word = /((?:--|[—–])[a-z-]+=)?(?:"([^"]*)"|“([^“”]*)”|'((?:[^']|'\\'')*)'|‘([^‘’]*)’)(?=\s|$)|\S+/gi;
  return [...text.matchAll(word)].map(([whole, option = "", ...quoted]) => {
    const value = quoted.find((each) => each !== undefined)?.replaceAll("'\\''", "'");
    // Phones turn two hyphens into a dash.
    const undash = (written: string): string => written.replace(/^[—–](?=[a-z]{2})/i, "--");
    return value === undefined ? undash(whole) : undash(option) + value;
  });
}
