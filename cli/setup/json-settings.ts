import { findNodeAtLocation, getNodeValue, type Node, type ParseError, parseTree } from "jsonc-parser";
import { lineFinder, type UnreadableFile, unreadable } from "../../shared/plan/problem.ts";
import { lineEndOf } from "../../shared/plan/spelling.ts";

/** Keys that lead from the root through objects. */
type Keys = [string, ...string[]];

/** An agent's JSON settings, which may have comments. An addition changes no byte that is there. */
export class JsonSettings {
  readonly #file: string;
  text: string;

  constructor(file: string, text = "") {
    this.#file = file;
    this.text = text.trim() ? text : `${text}{}${lineEndOf(text)}`;
  }

  /** Throws `UnreadableFile` if the file is not JSON, or the value is not of that type. */
  get(keys: Keys, type: "object" | "array"): object | undefined {
    const { node, missing } = this.#find(keys, type);
    return missing.length === 0 ? (getNodeValue(node) ?? undefined) : undefined;
  }

  /** Adds an item to the list at `keys`. */
  push(keys: Keys, item: object | string): void {
    this.#add(keys, "array", [item]);
  }

  /** Adds a key to the object at `keys`. */
  set(keys: Keys, key: string, value: object): void {
    this.#add(keys, "object", { [key]: value });
  }

  /** Takes a member out, and with it the lists and objects that held nothing else. Comments stay. */
  remove(path: (string | number)[]): void {
    const root = parseTree(this.text.replace(/^\uFEFF/, " "));
    const value = root && findNodeAtLocation(root, path);
    const member = value?.parent?.type === "property" ? value.parent : value;
    if (!member?.parent) return;
    if (path.length > 1 && member.parent.children?.length === 1) this.remove(path.slice(0, -1));
    else this.text = withoutMember(this.text, member);
  }

  #add(keys: Keys, type: "object" | "array", members: object): void {
    const { node, missing } = this.#find(keys, type);
    const value = missing.reduceRight((inner, key) => ({ [key]: inner }), members);
    this.text = withMembers(this.text, node, value);
  }

  /** The last node on the way, and the keys that remain. */
  #find(keys: Keys, type: "object" | "array"): { node: Node; missing: string[] } {
    const errors: ParseError[] = [];
    const root = parseTree(this.text.replace(/^\uFEFF/, " "), errors);
    if (!root || errors[0]) throw this.#fault(errors[0]?.offset ?? 0, "This is not valid JSON.");
    let node = root;
    let depth = 0;
    for (; node.type === "object" && depth < keys.length; depth++) {
      // Of two equal keys, readers take the later.
      const next = node.children?.findLast(({ children }) => children?.[0]?.value === keys[depth]);
      if (!next?.children?.[1]) break;
      node = next.children[1];
    }
    if (node.type !== "null" && node.type !== (depth < keys.length ? "object" : type))
      throw this.#fault(node.offset, `"${keys[0]}" has the wrong form.`);
    return { node, missing: keys.slice(depth) };
  }

  #fault(offset: number, cause: string): UnreadableFile {
    return unreadable(this.#file, lineFinder(this.text)(offset), cause, "Mend it, and run init again.");
  }
}

/** Puts the members of `value` last in `node`, laid out as their neighbours are. They replace a `null`. */
function withMembers(text: string, node: Node, value: object): string {
  const end = node.offset + node.length;
  if (node.type === "null") return text.slice(0, node.offset) + JSON.stringify(value) + text.slice(end);

  const last = node.children?.at(-1);
  const afterLast = last ? last.offset + last.length : node.offset + 1;
  const head = text.slice(0, afterLast) + (last ? "," : "");
  const gap = text.slice(afterLast, end - 1);
  const onOneLine = last
    ? !text.slice(node.offset, end).includes("\n")
    : node.parent && !text.trim().includes("\n");
  if (onOneLine) return head + JSON.stringify(value).slice(1, -1) + text.slice(afterLast);

  const lineEnd = lineEndOf(text);
  const margin = /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", node.offset) + 1))?.[0] ?? "";
  const rows = JSON.stringify(value, null, /^[ \t]+(?=")/m.exec(text)?.[0] ?? 2).split("\n");
  const added = rows.slice(1, -1).map((row) => lineEnd + margin + row);
  // A comment after the last member stays beside it.
  const comments = gap.trimEnd();
  const closing = gap.includes("\n") ? "" : lineEnd + margin;
  return head + comments + added.join("") + closing + text.slice(afterLast + comments.length);
}

/** The comma that goes is the one before the member, or after it if it is the first. */
function withoutMember(text: string, member: Node): string {
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const withoutComma = (gap: string): string => gap.replace(/^((?:\s|\/\/.*\n|\/\*[\s\S]*?\*\/)*),/, "$1");
  const from = previous ? previous.offset + previous.length : (member.parent?.offset ?? 0) + 1;
  const [gap, rest] = [text.slice(from, member.offset), text.slice(member.offset + member.length)];
  const lead = previous ? withoutComma(gap) : gap;
  const tail = previous ? rest : withoutComma(rest);
  // A comment that ends its line needs that line end.
  const kept = /\/\/.*\s*$/.test(lead) && !/^[ \t]*\r?\n/.test(tail) ? lead : lead.trimEnd();
  return text.slice(0, from) + kept + tail;
}
