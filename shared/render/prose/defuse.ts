import { COMMAND_LINE } from "../../commands/command-line.ts";
import { CLOSING, MARKER } from "../inert.ts";
import { codeBlock } from "../markdown.ts";
import { closeFence, keepFootnotes, lowerHeadings, respellMarkers, settleAmbiguities } from "./blocks.ts";
import { applyEdits, disjoint, type Edit, insertion } from "./edits.ts";
import { escapeStrayHtml } from "./html.ts";
import { type Base, inlineDefinitions, resolveLinks } from "./links.ts";
import { type Outline, outlineOf } from "./outline.ts";
import { breakLiveWords } from "./words.ts";

/** Where a person's text is to stand. */
export interface Setting extends Base {
  /** The highest level that its headings may have. */
  topHeading: number;
}

export interface Defused {
  markdown: string;
  /** How it came from the person's text: each round's edits, and the text that they were made to. */
  rounds: { text: string; edits: Edit[] }[];
}

/** Those that change how the rest is parsed come first. Each finds nothing in its own result. */
const RULES: ((outline: Outline, setting: Setting) => Edit[])[] = [
  keepFootnotes,
  inlineDefinitions,
  settleAmbiguities,
  escapeStrayHtml,
  closeFence,
  respellMarkers,
  (outline, { topHeading }) => lowerHeadings(outline, topHeading),
  (outline, setting) => [...resolveLinks(outline, setting), ...breakLiveWords(outline)],
];

const MAX_ROUNDS = 16;

/** What could start a mention, HTML, an entity, a link, a fence or a heading. */
const MARKUP = /[@<&[]|```|~~~|#(?!\w)|^[ \t>]*[-=]+[ \t]*$/m;

/** Most texts hold nothing that could act or escape, and are not parsed. */
const needsParsing = (text: string): boolean =>
  [MARKUP, CLOSING, COMMAND_LINE].some((pattern) => text.search(pattern) >= 0);

/** Line ends, and what else would not come back from GitHub as it was sent. */
const unstorable = (text: string): Edit[] =>
  [...text.matchAll(/\r\n?|[\0\p{Surrogate}]/gu)].map(({ 0: found, index }) => ({
    at: index,
    end: index + found.length,
    shown: found.startsWith("\r") ? "\n" : "\uFFFD",
  }));

const edited = (before: Defused, edits: Edit[]): Defused =>
  edits.length === 0
    ? before
    : {
        markdown: applyEdits(before.markdown, edits),
        rounds: [...before.rounds, { text: before.markdown, edits }],
      };

function nextEdits(outline: Outline, setting: Setting): Edit[] {
  for (const rule of RULES) {
    const edits = rule(outline, setting);
    if (edits.length > 0) return disjoint(edits);
  }
  return [];
}

/** The whole text as a block of code. */
function verbatim(text: string): Edit[] {
  const block = codeBlock(text);
  if (MARKER.test(text)) return [{ at: 0, end: text.length, shown: block }];
  const opening = block.indexOf("\n") + 1;
  return [insertion(0, block.slice(0, opening)), insertion(text.length, block.slice(opening + text.length))];
}

/** A mirror renders each issue again after every batch of writes. */
let known = { results: new Map<string, Defused>(), characters: 0 };

const MAX_KNOWN_CHARACTERS = 4_000_000;

/** A person's Markdown, changed as little as it takes to notify nobody, close nothing and stay in its place. */
export function defuse(text: string, setting: Setting): Defused {
  const stored = edited({ markdown: text, rounds: [] }, unstorable(text));
  if (!needsParsing(stored.markdown)) return stored;
  const key = JSON.stringify([setting, text]);
  const earlier = known.results.get(key);
  if (earlier) return earlier;
  if (known.characters > MAX_KNOWN_CHARACTERS) known = { results: new Map(), characters: 0 };
  const result = settled(stored, setting);
  known.results.set(key, result);
  known.characters += key.length;
  return result;
}

/**
 * An edit can change how the rest is read, so the text is parsed again until no rule finds anything.
 * A text that does not settle is shown as code.
 */
function settled(stored: Defused, setting: Setting): Defused {
  let current = stored;
  while (current.rounds.length < MAX_ROUNDS) {
    const outline = outlineOf(current.markdown);
    const edits = nextEdits(outline, setting);
    if (edits.length === 0) {
      if (outline.doubtful || MARKER.test(current.markdown)) break;
      return current;
    }
    current = edited(current, edits);
  }
  return edited(stored, verbatim(stored.markdown));
}
