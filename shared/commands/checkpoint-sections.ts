const END_OF_SECTIONS = /^(On .* wrote:$|在.*写道[:：]$|Sent from my |发自我的|>)/;
/** `Done: …`, `**Done:** …` or `## Done` */
const HEADING =
  /^(?:[#*_ ]{0,8}([^:：*_#]{2,12})[*_ ]{0,4}[:：](?:\*\*|__)?(.*)|(?:#{1,6} |\*\*)([^*]{2,12})\**\s*)$/;
const SECTIONS: [name: string, heading: RegExp][] = [
  ["done", /^(done|finished|completed|已完成|完成)$/i],
  ["remaining", /^(remaining|left|to ?do|next|next steps|待完成|待办|剩余)$/i],
  ["notes", /^(notes?|注意|备注)$/i],
];

export function checkpointSections(rows: string[]): Record<string, string> {
  const sections: Record<string, string[]> = {};
  let current: string[] | undefined;
  for (const row of rows) {
    if (END_OF_SECTIONS.test(row)) break;
    const [, labelled, rest = "", alone] = HEADING.exec(row) ?? [];
    const [name] = SECTIONS.find(([, heading]) => heading.test((labelled ?? alone ?? "").trim())) ?? [];
    if (name) {
      sections[name] ??= [];
      current = sections[name];
    }
    current?.push(name ? rest.trim() : row.trimEnd());
  }
  return Object.fromEntries(Object.entries(sections).map(([name, lines]) => [name, lines.join("\n").trim()]));
}
