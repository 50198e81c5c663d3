/** Scripts written without spaces. Korean has spaces, but joins particles to its words. */
const UNSPACED = /([\u0E00-\u0EFF\u1000-\u109F\u1780-\u17FF\u3041-\u30FF\u3400-\u9FFF\uAC00-\uD7AF]+)/;
const WORD = /[\p{L}\p{M}\p{N}]+/gu;

/** Ways to ask outright that work go on. A new task is seldom put like this. */
const CARRYING_ON =
  /\b(?:continu(?:e|ing)|resuming|(?<!\b(?:a|my|the) )resume|carry on|keep going|where were we|le(?:ft|ave) off)\b|继续|繼續|接着|接著/;

/** Ways to say that the work is not new. */
const RESUMING = new RegExp(
  [
    String.raw`\b(?:continu\w+|resum\w+|(?:carry|go|going) on|keep going|pick(?:ing)? (?:\w+ )?up|back (?:to|on)`,
    "where (?:were|was|did|are)|le(?:ft|ave) off|last (?:time|session)|yesterday|earlier|previous(?:ly)?",
    String.raw`finish\w*|remain\w*|still|so far|how far|were (?:we|you)|we were|proceed)\b`,
    "继续|繼續|接着|接著|恢复|上次|上回|之前|昨天|刚才|回到|还没|还剩|还差|剩下|做完|到哪|进度|下一步",
  ].join("|"),
  "g",
);

/** Words that say nothing of what the work is. */
const FILLER = new Set(
  `a about again all also an and any are as at be been but by can could d did do does doing done for from get got
  had has have hello hey hi how i if in into is isn it its just left let lets ll m me more my need needs next no not
  now of off ok okay on one or our out please re s should so some stuff t task tell than thanks that the their them
  then there these they thing things think this those to today up us ve want was we were what when where which who
  why will with work worked working would yet you your
  我们 咱们 你们 一下 一个 一步 那个 这个 那些 这些 那块 那边 那里 这里 什么 怎么 怎么样 事情 问题 工作 任务 今天 现在
  然后 可以 需要 已经 还有 没有 是不是 的话 好的 谢谢 帮我 我的 在做`.split(/\s+/),
);
const FILLER_CHARACTERS =
  /[的了吗呢吧啊把给在是和与就都也还又我你他它请帮这那哪个些做弄搞来去到得着完好再先没不有]/;

/** Enough of English endings to make "caching" meet "cached". */
const stem = (word: string): string =>
  word.length < 4
    ? word
    : word
        .replace(/ies$/, "y")
        .replace(/(?<![su])s$/, "")
        .replace(/(?<=.{3})(?:ing|ed|er|ion|e)$/, "")
        .replace(/([a-z])\1$/, "$1");

const fold = (text: string): string =>
  text
    .normalize("NFKC")
    .replace(/([a-z])(?=[A-Z][a-z])/g, "$1 ")
    .toLowerCase();

let segmenter: Intl.Segmenter | undefined;

/** The dictionary lacks much of the trade's vocabulary, and leaves it as single characters: those are paired. */
function unspacedWords(run: string): string[] {
  segmenter ??= new Intl.Segmenter("zh", { granularity: "word" });
  const words = Array.from(segmenter.segment(run), ({ segment }) => segment).map((word) =>
    FILLER.has(word) || [...word].every((character) => FILLER_CHARACTERS.test(character)) ? "" : word,
  );
  return words.flatMap((word, index) => {
    if (word.length !== 1) return word || [];
    const next = words[index + 1] ?? "";
    return next.length === 1 ? word + next : [];
  });
}

export interface Query {
  terms: string[];
  resuming: boolean;
  carryingOn: boolean;
}

export function parseQuery(text: string): Query {
  const folded = fold(text);
  const topic = folded.replace(RESUMING, " ");
  const terms = topic
    .split(UNSPACED)
    .flatMap((run, index) =>
      index % 2 === 1
        ? unspacedWords(run)
        : (run.match(WORD) ?? []).filter((word) => !FILLER.has(word)).map(stem),
    );
  return { terms: [...new Set(terms)], resuming: topic !== folded, carryingOn: CARRYING_ON.test(folded) };
}

/** Only the query is segmented: its words are looked for inside unspaced text, however that would divide. */
export function termFinder(text: string): (term: string) => boolean {
  const folded = fold(text);
  const stems = new Set(
    folded
      .split(UNSPACED)
      .flatMap((run, index) => (index % 2 === 1 ? [] : (run.match(WORD) ?? []).map(stem))),
  );
  return (term) => stems.has(term) || (UNSPACED.test(term) && folded.includes(term));
}

/** Whether one word could be short for the other, as "stats" is for "statistics". Both are stems. */
export const abbreviates = (a: string, b: string): boolean =>
  Math.min(a.length, b.length) >= 4 && (a.startsWith(b) || b.startsWith(a));
