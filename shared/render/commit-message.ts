import { entryTrailer, filedUnder } from "../pending/entry.ts";
import type { Applied } from "../pending/replay.ts";
import { inert } from "./inert.ts";
import { count, type Line, plainText, shorten } from "./text.ts";

/** It is the proof that a request took effect, whatever became of its reply. */
const REQUEST = "Stepsync-Request: ";
const REQUESTED_BY = "Requested-by: ";

interface Message {
  headline: string;
  body: string;
}

/** GitHub also takes orders in brackets, such as [skip ci]. */
const defused = (text: string): string =>
  inert(text)
    .replaceAll("[", "[\u200B")
    .replace(/[^\P{Cc}\n]/gu, " ");

const trailersFor = (actor: string, key: string): string[] => [
  REQUESTED_BY + defused(actor.replace(/\s+/g, " ")),
  REQUEST + key,
];

function message(lines: Line[], trailers: string[]): Message {
  const rows = defused(plainText(lines))
    .split("\n")
    .filter((row) => row.trim());
  const told = rows.slice(0, 50).map((row) => `- ${shorten(row.trim(), 500)}`);
  return {
    headline: shorten(rows[0]?.replace(/\.$/, "") ?? "Update the plan", 100),
    body: `${told.join("\n")}\n\n${trailers.join("\n")}`,
  };
}

export const commitMessage = (lines: Line[], actor: string, key: string): Message =>
  message(lines, trailersFor(actor, key));

/** A commit on a branch of pending commands also carries them as data. */
export function pendingCommitMessage(applied: Applied[]): Message {
  const trailers = applied.flatMap(({ entry, plan }) => [
    ...trailersFor(entry.actor, entry.key),
    entryTrailer(filedUnder(entry, plan)),
  ]);
  const [first, second] = applied;
  if (first && !second) return message(first.lines, trailers);
  const gists = applied.flatMap(({ lines }) => lines.slice(0, 1));
  return { ...message(gists, trailers), headline: `Apply ${count(applied.length, "command")} to the plan` };
}

/** GitHub is reported to cut a message at 65,535 characters, which would cost the commands at its end. */
const MAX_MESSAGE_BYTES = 60_000;

export const fitsOneCommit = (applied: Applied[]): boolean =>
  Buffer.byteLength(pendingCommitMessage(applied).body) <= MAX_MESSAGE_BYTES;

export function inCommits(applied: Applied[]): Applied[][] {
  const half = applied.length >> 1;
  if (half === 0 || fitsOneCommit(applied)) return [applied];
  return [applied.slice(0, half), applied.slice(half)].flatMap(inCommits);
}

/** What a commit says that it did for the request `key`, if it was made for that request. */
export function linesOfCommit(message: string, key: string): Line[] | undefined {
  const rows = message.split(/\r?\n/);
  if (!rows.includes(REQUEST + key)) return undefined;
  return rows.filter((row) => row.startsWith("- ")).map((row) => [row.slice(2).replaceAll("\u200B", "")]);
}

/** The request that a commit was made for. */
export function requestOfCommit(message: string): { key: string; actor: string } | undefined {
  const trailer = (name: string): string | undefined =>
    message
      .split(/\r?\n/)
      .find((row) => row.startsWith(name))
      ?.slice(name.length);
  const key = trailer(REQUEST);
  return key === undefined ? undefined : { key, actor: trailer(REQUESTED_BY) ?? "" };
}
