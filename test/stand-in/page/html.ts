/** Markup that is safe to send. */
export class Html {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

type Part = Html | string | number | false | null | undefined | Part[];

function serialise(part: Part): string {
  if (part instanceof Html) return part.text;
  if (Array.isArray(part)) return part.map(serialise).join("");
  if (!part && part !== 0) return "";
  return String(part).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template that escapes whatever is not already markup. */
export const html = (literals: TemplateStringsArray, ...parts: Part[]): Html =>
  new Html(literals.map((literal, index) => literal + serialise(parts[index])).join(""));
