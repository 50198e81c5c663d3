import { parseBody } from "./marker.ts";
import { MOVED_NOTE } from "./notices.ts";

/** Only whole lines, as we wrote them, each with the blank line below it. */
const MARKERS = /^<!-- \/?stepsync\b.*-->$(\r?\n){0,2}/gm;

/** What we wrote about commands, and about a plan that the issue will no longer follow. */
const OURS = [
  /^(⬜|🔴|🔵|✅|🚫) \*\*(Ready|Blocked|In progress|Done|Canceled)\*\*.*/u,
  /^<sub>(Step |Mirrored from |Part of ).*\]\(.*<\/sub>$/gm,
  /^<details>\n<summary>(Commands|Brief for the next agent)<\/summary>\n.*?\n\n<\/details>$/gms,
  /^> \[!CAUTION\]\n> \*\*The plan is invalid\..*?^<!-- \/stepsync notice -->$/gms,
  / `\/project (archive` puts the plan away|restore` on its tracking issue brings it back)\.$/gm,
  /, unless you comment `+ ?\/project met .*`(?=\.$)/gm,
];

export const isMarked = (body: string): boolean => body.search(MARKERS) >= 0;

/** An issue's body with no marker and no hint at commands. Notes, outputs and all that people typed stay. */
export function ordinaryBody(body: string): string {
  const { before, content, after } = parseBody(body);
  const ours = OURS.reduce((text, pattern) => text.replace(pattern, ""), content);
  return [before, ours, after.replaceAll(MOVED_NOTE, "")]
    .map((part) =>
      part
        .replace(MARKERS, "")
        .replace(/^(\r?\n)+/, "")
        .trimEnd(),
    )
    .filter(Boolean)
    .join("\n\n");
}
