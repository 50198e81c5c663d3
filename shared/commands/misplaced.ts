import { code, line } from "../render/text.ts";
import { positionals } from "./grammar.ts";
import { messageRows } from "./own-words.ts";
import { rowsInProse } from "./prose.ts";
import { UsageError } from "./refusal.ts";
import { COMMENT_COMMANDS } from "./table.ts";

/** `/project` after a finished sentence, a greeting or a mention. After other words, it is being talked about. */
const AFTER_SENTENCE =
  /(?:[\p{L})][.!?,;] +|[。！？，] *|\p{Extended_Pictographic}\uFE0F? *|^@[\w-]+:? +| [-–—] )[/／]project (?=\S)/iu;
/** The command is the subject of a sentence, as in "/project start is what you want". */
const AS_SUBJECT =
  /^(is|was|does|did|has|had|can|could|will|would|should|won|seems|works|worked|fails|failed|says|said|gives|gave|shows|lists|and|or|then)(n?['’]t)?$/i;

/** A command that ends a line of prose, and so was meant but does not run. */
export function findMisplaced(body: string): string | undefined {
  if (!/[/／]project /i.test(body)) return undefined;
  const rows = messageRows(body.split(/\r\n?|\n/));
  const columns = rows.map((row) => {
    const found = AFTER_SENTENCE.exec(row);
    const end = found ? found.index + found[0].length : undefined;
    return end && readsAsCommand(row.slice(end)) ? end : undefined;
  });
  const [index] = columns.some(Boolean) ? rowsInProse(rows, columns) : [];
  return index === undefined
    ? undefined
    : rows[index]
        ?.slice(columns[index])
        .trim()
        .replace(/[.!。]$/, "");
}

function readsAsCommand(text: string): boolean {
  const [name = "", ...words] = text
    .replace(/ --.*/, "")
    .trim()
    .replace(/[.!。]$/, "")
    .split(/\s+/);
  const command = COMMENT_COMMANDS.find((each) =>
    [each.name, ...(each.aliases ?? [])].includes(name.toLowerCase()),
  );
  if (!command || /[?？"”]\s*$/.test(text) || AS_SUBJECT.test(words[0] ?? "")) return false;
  const params = positionals(command);
  return words.length <= params.length || params.some(([, { kind }]) => kind === "words");
}

export const misplacedError = (text: string): UsageError =>
  new UsageError(
    line`A command runs only at the start of a line. Comment again, with ${code(`/project ${text}`)} on a line of its own.`,
  );
