import { stripVTControlCharacters } from "node:util";
import { type AgentEvent, readEvent } from "./agent-events.ts";

const KEPT_ROWS = 10;
const KEPT_CHARACTERS = 1500;

/** What an agent's output tells of its run. It is read a line at a time, as JSON events or as plain text. */
export class Transcript {
  /** Whether it prints events. Its plain lines are then only warnings. */
  structured: boolean;
  /** Whether its events show that the model answered. */
  answered = false;
  /** The error that it reported, unless the model has answered since. */
  trouble: string | undefined;
  /** Its closing account, if it gave one. */
  closing: NonNullable<AgentEvent["closing"]> = {};
  readonly #prompt: Set<string>;
  #rows: string[] = [];
  #said = "";
  #did = "";
  #midMessage = false;

  /** Some agents print their prompt, which is none of their own words. */
  constructor(prompt: string, structured: boolean) {
    this.structured = structured;
    this.#prompt = new Set(prompt.split("\n").map((row) => row.trim()));
  }

  /** Takes one line, and returns what it shows the agent to be doing. */
  read(line: string): string | undefined {
    const event = readEvent(line);
    if (!event) return this.#readPlain(line);
    const { said, piece, did, trouble, closing } = event;
    this.structured = true;
    if (piece) this.#said = ((this.#midMessage ? this.#said : "") + piece).slice(-KEPT_CHARACTERS);
    this.#midMessage = piece !== undefined;
    if (said) this.#said = said.slice(-KEPT_CHARACTERS);
    const answers = Boolean(said || piece || did);
    if (answers) this.#did = did ?? "";
    this.answered ||= answers;
    this.closing = closing ?? this.closing;
    this.trouble = trouble ?? (answers || closing ? undefined : this.trouble);
    return did ?? said ?? trouble;
  }

  #readPlain(line: string): string | undefined {
    const row = stripVTControlCharacters(line.slice(-KEPT_CHARACTERS)).trim();
    if (!row || this.#prompt.has(row)) return undefined;
    this.#rows = [...this.#rows.slice(1 - KEPT_ROWS), row];
    return this.structured ? undefined : row;
  }

  get lastWords(): string {
    if (this.trouble) return this.trouble;
    if (!this.answered) return this.#rows.join("\n").slice(-KEPT_CHARACTERS);
    return [this.#said, this.#did && `Then: ${this.#did.slice(0, 200)}`].filter(Boolean).join("\n");
  }
}
