/** A zero-width space. GitHub looks for mentions after it has undone Markdown's escapes, so no backslash can do its work. */
export const BREAK = "\u200B";

/** An `@` that could start a mention. One inside a word, as in an e-mail address or `vite@5`, cannot. */
export const MENTION = /@(?<!(?:^|[\s("':/])[\w.+-]{0,64}[a-z\d]@)(?=[\w&<\\-])/gi;

const KEYWORD = "(?<![a-z\\d])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?![a-z\\d])";
/** The start of a reference, or of markup that could hold one. */
const TARGET = String.raw`\[|GH-|https?:|www\.|[\w./-]{0,200}[#<&\\]`;

/** A closing keyword before a reference. One that ends the text counts, since our own `#12` may follow it. */
export const CLOSING = new RegExp(String.raw`${KEYWORD}(?=[*_~]{0,3}:?\s*(?:${TARGET}|$))`, "gi");

/** In a commit message these keep workflows from starting. A squash puts a pull request's text there too. */
const SKIPS_CHECKS = /\[(?=(?:skip (?:ci|actions)|(?:ci|actions) skip|no ci)\])|\bskip(?=-checks:)/gi;

/** The start of any of our hidden markers and delimiters. */
export const MARKER = /<!--\s*\/?stepsync/i;

/** Keeps plain text, such as a commit message, from notifying anyone, closing an issue, skipping checks or holding a marker. */
export const inert = (text: string): string =>
  text
    .replace(MENTION, `$&${BREAK}`)
    .replace(CLOSING, `$&${BREAK}`)
    .replace(SKIPS_CHECKS, `$&${BREAK}`)
    .replace(/<(?=!--)/g, `<${BREAK}`);
