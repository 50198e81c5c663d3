import { type Event, parseEvents, YAMLException } from "js-yaml";

/** The start of a line that only closes brackets, unless it is the first line of block text. */
const CLOSING_LINE = /^(?= *[\]}][\]}, \t]*(?:#.*)?$)(?<![|>][-+]?\r?\n)/gm;

/**
 * People close a list of several lines right under its key, and most parsers accept that, but the
 * standard wants one more space. Such text is parsed with the space, and the offsets are moved back.
 */
export function readEvents(text: string, maxDepth: number): Event[] {
  try {
    return parseEvents(text, { maxDepth });
  } catch (thrown) {
    if (!(thrown instanceof YAMLException && thrown.reason === "deficient indentation")) throw thrown;
  }
  const spaces = [...text.matchAll(CLOSING_LINE)].map(({ index }, earlier) => index + earlier);
  let passed = 0;
  const original = (offset: number): number => {
    while ((spaces[passed] ?? offset) < offset) passed++;
    while ((spaces[passed - 1] ?? -1) >= offset) passed--;
    return offset - passed;
  };
  try {
    const events = parseEvents(text.replace(CLOSING_LINE, " "), { maxDepth });
    for (const event of events as unknown as Record<string, number>[]) {
      for (const key of [
        "start",
        "anchorStart",
        "anchorEnd",
        "tagStart",
        "tagEnd",
        "valueStart",
        "valueEnd",
      ]) {
        const offset = event[key] ?? -1;
        if (offset >= 0) event[key] = original(offset);
      }
    }
    return events;
  } catch (thrown) {
    if (thrown instanceof YAMLException && thrown.mark) thrown.mark.position = original(thrown.mark.position);
    throw thrown;
  }
}
