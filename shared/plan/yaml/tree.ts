import {
  COLLECTION_STYLE,
  EVENT_ID,
  type Event,
  getScalarValue,
  SCALAR_STYLE,
  type ScalarEvent,
  type ScalarStyle,
  YAMLException,
} from "js-yaml";
import { readEvents } from "./events.ts";

/** YAML with its offsets. Scalars stay text as written, so that `1.10` is not `1.1`. */
export type Node = Scalar | Alias | Collection;

interface Scalar {
  kind: "scalar";
  start: number;
  end: number;
  style: ScalarStyle;
  value: string | null;
}

interface Alias {
  kind: "alias";
  start: number;
  end: number;
  target: Node;
}

export interface Collection {
  kind: "map" | "list";
  start: number;
  flow: boolean;
  /** In a map, keys and values take turns. */
  children: Node[];
}

export class YamlError extends Error {
  readonly offset: number;
  readonly fix: string;

  constructor(offset: number, cause: string, fix: string) {
    super(cause);
    this.offset = offset;
    this.fix = fix;
  }
}

export const MAX_DEPTH = 64;
export const MAX_VALUES = 600_000;

const NULL_WORD = /^(~|null|Null|NULL)$/;
/** From the end of one token to the `:` or `-` that an empty value follows. */
const TO_EMPTY_VALUE = /[\s\]},]*(?:#.*[\s\]},]*)*[:-]?/y;

export function parseTree(text: string): Node | undefined {
  const documents: Collection = { kind: "list", start: 0, flow: false, children: [] };
  const parents: Collection[] = [];
  const anchors = new Map<string, Node>();
  let parent = documents;
  let cursor = 0;

  for (const event of parse(text)) {
    if (event.type === EVENT_ID.DOCUMENT) continue;
    if (event.type === EVENT_ID.POP) {
      parent = parents.pop() ?? documents;
      continue;
    }
    const anchor = event.anchorStart < 0 ? undefined : text.slice(event.anchorStart, event.anchorEnd);
    let node: Node;
    if (event.type === EVENT_ID.SCALAR) {
      node = scalar(text, event, cursor);
    } else if (event.type === EVENT_ID.ALIAS) {
      const target = anchors.get(anchor ?? "");
      if (!target)
        throw new YamlError(event.anchorStart, `"*${anchor}" names no anchor.`, "Put it in quotes.");
      node = { kind: "alias", start: event.anchorStart - 1, end: event.anchorEnd, target };
    } else {
      const kind = event.type === EVENT_ID.MAPPING ? "map" : "list";
      node = { kind, start: event.start, flow: event.style === COLLECTION_STYLE.FLOW, children: [] };
    }
    if (anchor !== undefined && node.kind !== "alias") anchors.set(anchor, node);
    parent.children.push(node);
    cursor = "end" in node ? node.end : node.start;
    if ("children" in node) {
      parents.push(parent);
      parent = node;
    }
  }

  const [root, second] = documents.children.filter((node) => node.kind !== "scalar" || node.value !== null);
  if (second) throw new YamlError(second.start, "A second YAML document starts here.", "Keep one a file.");
  return root;
}

function scalar(text: string, event: ScalarEvent, cursor: number): Scalar {
  const { style, valueStart, valueEnd, tagStart, tagEnd } = event;
  // YAML takes the `!` of `! grep TODO` for a tag. Without it the command would mean the opposite.
  if (tagStart >= 0 && text[tagStart + 1] !== "!" && style === SCALAR_STYLE.PLAIN && event.anchorStart < 0) {
    const value =
      `${text.slice(tagStart, tagEnd)} ${valueStart < 0 ? "" : getScalarValue(text, event)}`.trim();
    return { kind: "scalar", start: tagStart, end: Math.max(tagEnd, valueEnd), style, value };
  }
  if (valueStart < 0) {
    TO_EMPTY_VALUE.lastIndex = cursor;
    TO_EMPTY_VALUE.test(text);
    const at = TO_EMPTY_VALUE.lastIndex;
    return { kind: "scalar", start: at, end: at, style, value: null };
  }
  const value = getScalarValue(text, event);
  const quote = style === SCALAR_STYLE.SINGLE_QUOTED || style === SCALAR_STYLE.DOUBLE_QUOTED ? 1 : 0;
  const isNull = style === SCALAR_STYLE.PLAIN && value.length < 5 && NULL_WORD.test(value);
  return {
    kind: "scalar",
    start: valueStart - quote,
    end: valueEnd + quote,
    style,
    value: isNull ? null : value,
  };
}

function parse(text: string): Event[] {
  refuseCrowded(text);
  try {
    return readEvents(text, MAX_DEPTH);
  } catch (thrown) {
    if (!(thrown instanceof YAMLException)) throw thrown;
    const offset = Math.min(thrown.mark?.position ?? 0, text.trimEnd().length);
    if (thrown.reason.includes("maxDepth"))
      throw new YamlError(
        offset,
        `Values are nested past the limit of ${MAX_DEPTH} levels.`,
        "Flatten them.",
      );
    const fix = "Indent with spaces, and put quotes around text that holds a colon or starts with a symbol.";
    throw (
      pastingMistake(text) ??
      bareReference(text) ??
      new YamlError(offset, `This is not valid YAML: ${thrown.reason}.`, fix)
    );
  }
}

/** `deps: [#88]` never closes its bracket, since the rest of the line is a comment. */
function bareReference(text: string): YamlError | undefined {
  const found = /^[ \t-]*\w+:[ \t]*\[(?:(?:[^\]#\n]|(?<![\s[,])#)*[\s,])?(#\d+)/m.exec(text);
  if (!found) return undefined;
  const [, number] = found;
  return new YamlError(
    found.index,
    `YAML reads ${number} as the start of a comment.`,
    `Write "${number}", in quotes.`,
  );
}

/** What text from a chat or a web page brings with it. The parser stumbles only some lines later. */
function pastingMistake(text: string): YamlError | undefined {
  const fence = text.search(/^\uFEFF?```/m);
  if (fence >= 0) return new YamlError(fence, "This line is a Markdown code fence.", "Remove the fences.");
  const lookalike = text.search(/^[ -]*(?:\w+(?:：|:[\u00A0\u3000])|[\u00A0\u3000])/m);
  return lookalike < 0 ? undefined : lookalikeError(lookalike);
}

export const lookalikeError = (offset: number): YamlError =>
  new YamlError(offset, "This line has a no-break or full-width space or colon.", "Type a plain one.");

/** The parser holds every value in memory at once, so their separators are counted first. */
export function refuseCrowded(text: string): void {
  if (text.length < MAX_VALUES) return;
  const separator = /[,:[{]|[-?]\s/g;
  for (let count = 0; separator.test(text); count++) {
    if (count < MAX_VALUES) continue;
    const cause = `The file holds more than the limit of ${MAX_VALUES} values.`;
    throw new YamlError(separator.lastIndex, cause, "Split it into several plans.");
  }
}
