/** `Done: …`, `**Done:** …` or `## Done` */
const HEADING =
  /^(?:[#*_ ]{0,8}([^:：*_#]{2,12})[*_ ]{0,4}[:：](?:\*\*|__)?(.*)|(?:#{1,6} |\*\*)([^*]{2,12})\**\s*)$/;
const SECTIONS: [name: string, heading: RegExp][] = [
  ["done", /^(done|finished|completed|已完成|完成)$/i],
  ["remaining", /^(remaining|left|to ?do|next|next steps|待完成|待办|剩余)$/i],
  ["notes", /^(notes?|注意|备注)$/i],
];

/** The parts of a checkpoint, by their headings. What stands above the first is the session's summary. */
export function checkpointSections(text: string): Record<string, string> {
  let current: string[] = [];
  const sections: Record<string, string[]> = { summary: current };
  for (const row of text.split("\n")) {
    const [, labelled, rest = "", alone] = HEADING.exec(row) ?? [];
    const [name] = SECTIONS.find(([, heading]) => heading.test((labelled ?? alone ?? "").trim())) ?? [];
    if (name) {
      sections[name] ??= [];
      current = sections[name];
    }
    current.push(name ? rest.trim() : row);
  }
  return Object.fromEntries(Object.entries(sections).map(([name, lines]) => [name, lines.join("\n").trim()]));
}
