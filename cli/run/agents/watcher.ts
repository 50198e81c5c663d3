import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { Transcript } from "../../../shared/loop/transcript.ts";
import { redacted } from "../../../shared/verify/secrets.ts";

const MAX_LOG_CHARACTERS = 20_000_000;
const MAX_LINE_CHARACTERS = 2_000_000;
/** Plain output can be a flood, so only a line now and then is shown. */
const PLAIN_INTERVAL_MS = 5000;

/** Follows a run's output as it comes: into its log, its transcript and the live progress. */
export class Watcher {
  readonly transcript: Transcript;
  readonly #log: string;
  readonly #secrets: string[];
  readonly #show: (text: string) => void;
  /** The unfinished line of each stream. */
  readonly #partial = new Map<string, string>();
  #logged = 0;
  #shown = { text: "", atMs: 0 };

  constructor(
    prompt: string,
    printsEvents: boolean,
    log: string,
    secrets: string[],
    show: (text: string) => void,
  ) {
    this.transcript = new Transcript(prompt, printsEvents);
    this.#log = log;
    this.#secrets = secrets;
    this.#show = show;
    this.#append(`${prompt}\n${"-".repeat(80)}\n`);
  }

  take(text: string, stream: string): void {
    this.#append(text);
    const lines = ((this.#partial.get(stream) ?? "") + text).split("\n");
    this.#partial.set(stream, lines.pop()?.slice(-MAX_LINE_CHARACTERS) ?? "");
    for (const line of lines) this.#read(line);
  }

  end(): void {
    for (const line of this.#partial.values()) this.#read(line);
  }

  #read(line: string): void {
    // The transcript cuts long lines, and a secret that is cut in two can no longer be found.
    const text = this.transcript.read(redacted(line, this.#secrets));
    const due = this.transcript.structured || Date.now() - this.#shown.atMs > PLAIN_INTERVAL_MS;
    if (!text || !due || text === this.#shown.text) return;
    this.#shown = { text, atMs: Date.now() };
    this.#show(text);
  }

  #append(text: string): void {
    if (this.#logged > MAX_LOG_CHARACTERS) return;
    this.#logged += text.length;
    mkdirSync(dirname(this.#log), { recursive: true });
    appendFileSync(this.#log, text);
  }
}
