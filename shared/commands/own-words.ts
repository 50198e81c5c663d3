import { COMMAND_LINE } from "./command-line.ts";

/** Where an e-mail's signature or unquoted original begins. */
const END_OF_MESSAGE = /^(-- ?|-{2,} ?(Original Message|原始邮件).*|_{20,}|(From|发件人)[:：][^@]*@.*)$/i;
/** What mail programs put above a quotation. Some break it before the last word. */
const ATTRIBUTION = /^(On .*[ \n]wrote:|On .*\d.*\n.*[>@].* wrote:|在.*写道[:：])$/;
const MAIL_FOOTER = /^(Sent from my |Get Outlook for |发自我的).{0,30}$/;
const QUOTED = /^ {0,3}>/;
const FENCE = /^ {0,3}(`{3,}(?=[^`]*$)|~{3,})/;

/** Whether each row is part of fenced code, where `--` and `>` mean nothing. */
function fencedRows(rows: string[]): boolean[] {
  let opening: string | undefined;
  return rows.map((row) => {
    const fence = FENCE.exec(row)?.[1];
    if (!opening) opening = fence;
    else if (fence?.startsWith(opening) && row.trim() === fence) opening = undefined;
    return opening !== undefined || fence !== undefined;
  });
}

/** A comment's rows, up to the signature or the original message if it came by e-mail. */
export function messageRows(rows: string[]): string[] {
  const fenced = fencedRows(rows);
  const end = rows.findIndex((row, index) => !fenced[index] && END_OF_MESSAGE.test(row));
  return end < 0 ? rows : rows.slice(0, end);
}

/** What a person wrote in these rows, without what they quoted and what their mail program added. */
export function ownWords(rows: string[]): string {
  const fenced = fencedRows(rows);
  const kept: string[] = [];
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index] as string;
    const attribution = fenced[index] ? 0 : attributionLength(rows, index);
    if (attribution > 0) {
      index += attribution;
      while (rows[index]?.trim() === "") index++;
      // If the original is not marked as a quotation, nothing tells where it ends.
      if (!QUOTED.test(rows[index] ?? "")) break;
    } else if (!fenced[index] && /^\s*<blockquote\b/i.test(row)) {
      while (index < rows.length && !/<\/blockquote>/i.test(rows[index] as string)) index++;
    } else if (fenced[index] || !(isQuoted(rows, index) || MAIL_FOOTER.test(row))) {
      if (fenced[index] || row.trim() || kept.at(-1)) kept.push(row.trimEnd());
    }
  }
  return kept.join("\n").trim();
}

/**
 * Markdown also counts the row under a quotation as quoted, and so a command there does not run.
 * Any other text there is nearly always the answer to the quotation.
 */
function isQuoted(rows: string[], index: number): boolean {
  const [above = "", row = ""] = [rows[index - 1], rows[index]];
  return QUOTED.test(row) || (QUOTED.test(above) && COMMAND_LINE.test(row));
}

/** How many rows an attribution that starts at `index` takes, or 0. It has a date, unlike "On Slack she wrote:". */
function attributionLength(rows: string[], index: number): number {
  const matches = (length: number): boolean => {
    const text = rows
      .slice(index, index + length)
      .map((row) => row.trimEnd())
      .join("\n");
    return text.length < 300 && /\d/.test(text) && ATTRIBUTION.test(text);
  };
  return [1, 2].find(matches) ?? 0;
}
