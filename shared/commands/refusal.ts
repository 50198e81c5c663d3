import { type Line, plainText, type Span } from "../render/text.ts";

/** A command that a rule does not allow. Its lines give the cause and the fix. */
export class Refusal extends Error {
  readonly lines: Line[];

  constructor(...lines: (Line | string)[]) {
    const spans = lines.map((each): Line => (typeof each === "string" ? ([each] satisfies Span[]) : each));
    super(plainText(spans));
    this.lines = spans;
  }
}

/** A command that was not understood, or that names something which is not there. */
export class UsageError extends Refusal {}
