import * as z from "zod/mini";
import { escapeUnit } from "../plan/spelling.ts";
import { STANDINGS } from "./outside.ts";
import { parseJson } from "./parse-json.ts";

const issueNumbers = z.array(z.int32().check(z.positive()));

/** In a long plan's tracking issue: at that time, every issue matched the plan that has these fingerprints. */
const cursor = z.object({
  atMs: z.number().check(z.minimum(0), z.maximum(8e15)),
  /** Of which steps there are, and where. */
  outline: z.string(),
  /** Of the steps' issues, a few at a time. */
  stretches: z.array(z.string()),
  /** The issues whose markers list others, and those that every run must read. */
  parents: issueNumbers,
  watched: issueNumbers,
});

/**
 * The hidden record at the head of what we write. It says what an issue mirrors and what was last
 * written to it. Released versions must stay readable, so fields may be added but never change meaning.
 */
const issueMarker = z.object({
  kind: z.enum(["plan", "group", "step"]),
  plan: z.string(),
  id: z.string(),
  /** The login that made the issue. A copy by anyone else does not match it. */
  by: z.string(),
  /** A fingerprint of the step's name, which identifies a step whose id has changed. */
  name: z.optional(z.string()),
  state: z.optional(z.string()),
  /** Whether we left it closed. If it is otherwise now, a person has changed it. */
  closed: z.optional(z.boolean()),
  /** Its step or plan is gone, or it is a twin. */
  retired: z.optional(z.enum(["gone", "twin"])),
  /** Fingerprints of the dependencies, which tell our labels from people's. */
  deps: z.optional(z.array(z.string())),
  /** A step's key outlasts every renaming. `links` has its blockers' keys, which tell our links from people's. */
  key: z.optional(z.string()),
  links: z.optional(z.array(z.string())),
  /** A fingerprint of the checkpoint last posted, and how many times comments have been. */
  checkpoint: z.optional(z.string()),
  notes: z.optional(z.int()),
  /** When an agent was last asked for, and how often since the last try. */
  dispatch: z.optional(z.object({ atMs: z.number(), times: z.int() })),
  /** A fingerprint of what the step's agent has shown of its work, and when that was first seen. */
  claim: z.optional(z.object({ activity: z.string(), atMs: z.number() })),
  /** How many failed tries have been told of. */
  tries: z.optional(z.int()),
  /**
   * The issues below, so that they are found even if detached. A step's goes by the fingerprint of its id, a
   * group's by `g:ID`, an adopted one by `a:NUMBER`, and one that is yet to be retired by `old:NUMBER`.
   */
  children: z.optional(z.record(z.string(), z.int32().check(z.positive()))),
  /** Fingerprints of our part of the body, whole and by paragraph, which tell our text from people's. */
  sum: z.optional(z.string()),
  paragraphs: z.optional(z.string()),
  /** How the issues and pull requests that a step waits on stood. */
  outside: z.optional(z.record(z.string(), z.enum(STANDINGS))),
  /** In an adopted issue: how often it had been closed or reopened before we last did either. */
  stateChanges: z.optional(z.int()),
  /** In an adopted issue: the blockers and the parent that it came with, which stay when it is let go. */
  had: z.optional(z.array(z.int32())),
  /** Fingerprints of the title and of a step's notes as we left them. Without `title`, edits do not flow back yet. */
  title: z.optional(z.string()),
  text: z.optional(z.string()),
  /** When an older issue got `title`. What people did to it before then asks for nothing. */
  since: z.optional(z.number()),
  /** The owner's login, and the assignees that we left: only the owner, if they are one. All in lower case. */
  owner: z.optional(z.string()),
  assignees: z.optional(z.array(z.string())),
  /** The steps' issues that block it by links of people's own. */
  blockers: z.optional(z.array(z.int32())),
  /** People's issues that hang from a tracking issue, and are not to be adopted. */
  guests: z.optional(z.array(z.int32())),
  /** Fingerprints of the labels that it has because its step lists them. */
  labels: z.optional(z.array(z.string())),
  /** Who wrote this body, and a fingerprint of the id of the version that they had seen, if it had been edited. */
  look: z.optional(z.object({ by: z.string(), saw: z.optional(z.string()) })),
  /** The latest pull request for the plan's pending commands, or 0 if GitHub would not open one. */
  pull: z.optional(z.int32()),
  /** The Apps that have written here, in case their labels are deleted. */
  apps: z.optional(z.array(z.string())),
  /** When strangers' commands were last answered. */
  strangers: z.optional(z.array(z.number())),
  /** Recent bursts of writes, by account. */
  spent: z.optional(z.record(z.string(), z.array(z.tuple([z.number(), z.number(), z.number()])))),
  cursor: z.optional(cursor),
});

/** `key` is what the comment answers or announces, so that it is posted once. */
const commentMarker = z.object({ key: z.string(), by: z.string() });

export type Marker = z.infer<typeof issueMarker>;
export type Cursor = z.infer<typeof cursor>;
export type CommentMarker = z.infer<typeof commentMarker>;

const START = /^<!-- stepsync:v1 (\{.*\}) -->$/m;
const END = "<!-- /stepsync -->";
export const MAX_BODY = 65_536;

const encode = (fields: object): string =>
  `<!-- stepsync:v1 ${JSON.stringify(fields).replace(/[<>@#\u2028\u2029]|-(?=-)/g, escapeUnit)} -->`;

/** An issue's body: our marked part, and people's text around it. */
export interface Body {
  before: string;
  marker: Marker | undefined;
  content: string;
  after: string;
}

export function parseBody(body: string): Body {
  const start = START.exec(body);
  const marker = parseJson(issueMarker, start?.[1]);
  const from = start ? start.index + start[0].length : 0;
  const end = start ? body.indexOf(END, from) : -1;
  if (start && end >= 0) {
    const content = body.slice(from, end).replace(/\r\n/g, "\n").trim();
    return { before: body.slice(0, start.index), marker, content, after: body.slice(end + END.length) };
  }
  // With a marker gone there is no telling our text from theirs, so all of it stays.
  const theirs = body.replace(START, "").replaceAll(END, "").trim();
  return { before: theirs && `${theirs}\n\n`, marker, content: "", after: "" };
}

/** Parsing the marker first puts its fields in one order, so that equal bodies are equal text. */
export const formatBody = ({ before, marker, content, after }: Body): string =>
  `${before}${encode(z.parse(issueMarker, marker))}\n\n${content}\n\n${END}${after}`;

export const hasMarker = (body: string): boolean => START.test(body);

export const markComment = (marker: CommentMarker, content: string): string =>
  `${encode(marker)}\n\n${content}`;

/** Only at the very start: further down it may be a stranger's text, which another workflow has quoted. */
export function commentMarkerOf(body: string): CommentMarker | undefined {
  const start = START.exec(body);
  return start?.index === 0 ? parseJson(commentMarker, start[1]) : undefined;
}
