import { inert } from "../render/inert.ts";

/** What a commit of the loop's is for. */
export interface Occasion {
  /** Starts with a verb in lower case. */
  subject: string;
  step?: string;
  body?: string | undefined;
}

export const DEFAULT_TEMPLATE = "chore: {subject}";
export const PLACEHOLDERS = /\{(subject|step|plan)\}/g;

/** The longest line that commitlint's conventional rules take, which they count in UTF-16 units. */
const WIDTH = 100;

export function commitMessage(template: string, plan: string, { subject, step, body }: Occasion): string {
  const fill = (text: string): string =>
    template.replace(PLACEHOLDERS, (_, name: "subject" | "step" | "plan") =>
      name === "subject" ? text : inert({ step: step ?? plan, plan }[name]),
    );
  const room = Math.max(20, WIDTH - (fill("").split("\n")[0] ?? "").length);
  const [start = ""] = wrapped(inert(subject).replace(/\s+/g, " "), room);
  const rows = inert(body ?? "")
    .split(/\r?\n/)
    .flatMap((row) => wrapped(row, WIDTH));
  return `${fill(start.replace(/[.\s]+$/, ""))}\n\n${rows.join("\n")}`.trim();
}

function wrapped(text: string, width: number): string[] {
  const rows: string[] = [];
  let rest = text.trimEnd();
  while (rest.length > width) {
    const space = rest.lastIndexOf(" ", width);
    const row =
      space > width / 2 ? rest.slice(0, space) : rest.slice(0, width).replace(/[\uD800-\uDBFF]$/, "");
    rows.push(row);
    rest = rest.slice(row.length).trimStart();
  }
  return [...rows, rest];
}
