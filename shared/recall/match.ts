import { isClosed } from "../plan/state.ts";
import type { Candidate } from "./memory.ts";
import { abbreviates, parseQuery, type Query, termFinder } from "./words.ts";

/** The rest of a longer text is not read. */
const MAX_QUERY_CHARACTERS = 2000;
/** A word of the step's name adds this share of its weight: much towards fitting at all, little towards winning. */
const NAME_LIFT = { fit: 0.5, rank: 0.15 };
/** The newest checkpoint's score is raised by this share, the second's by half of it, and so on. */
const RECENCY_LIFT = 0.1;
/** The share of a text's weight that a checkpoint must hold. It is less if the text speaks of earlier work. */
const LEAST_SHARE = { fresh: 0.5, resuming: 0.25 };
/** This many words that few checkpoints have are a match, however much else a text about earlier work says. */
const ENOUGH_RARE_WORDS = 3;

export interface Match {
  found: Candidate;
  /** An automatic checkpoint of the same step, to show below the saved one. */
  automatic?: Candidate | undefined;
  /** No word led to it: it is the only step in progress. */
  guessed?: boolean;
}

/** The one of the candidates, which come newest first, that fits the text, if any fits well. */
export function bestMatch(candidates: Candidate[], text: string): Match | undefined {
  const query = parseQuery(text.slice(0, MAX_QUERY_CHARACTERS));
  const started = candidates.filter(
    ({ now, present, session }) => now?.state === "in_progress" && (present || session),
  );
  const found =
    query.terms.length > 0
      ? (bestByWords(candidates, query) ?? byAbbreviation(started, query))
      : latest(candidates, started, query);
  if (found) return withSaved(candidates, found);
  const [only] = started;
  if (!query.carryingOn || !only || started.some(({ now }) => now !== only.now)) return undefined;
  return { ...withSaved(candidates, only), guessed: true };
}

function latest(candidates: Candidate[], started: Candidate[], { resuming }: Query): Candidate | undefined {
  if (!resuming) return undefined;
  return (
    started[0] ?? candidates.find(({ step, now, session }) => session && (!step || (now && !isClosed(now))))
  );
}

function byAbbreviation(started: Candidate[], { terms, carryingOn }: Query): Candidate | undefined {
  if (!carryingOn) return undefined;
  return started.find(({ step }) => {
    const named = parseQuery(step?.name ?? "").terms;
    return terms.every((term) => named.some((word) => abbreviates(word, term)));
  });
}

/** What was saved on purpose comes first, and an automatic checkpoint only adds to it. */
function withSaved(candidates: Candidate[], found: Candidate): Match {
  const same = candidates.filter(({ now }) => now && now === found.now);
  const saved = same.find(({ present }) => present && found.now?.checkpoint);
  const automatic = same.find(({ session }) => session);
  if (found.session) return saved ? { found: saved, automatic: found } : { found };
  if (!found.present || !automatic) return { found };
  if (!saved) return { found: automatic };
  return { found, automatic: same.indexOf(automatic) < same.indexOf(saved) ? automatic : undefined };
}

function bestByWords(candidates: Candidate[], { terms, resuming }: Query): Candidate | undefined {
  const matches = candidates.map((candidate) => {
    const { step, parts } = candidate;
    const inName = termFinder(step?.name ?? "");
    const inText = termFinder([step?.plan, step?.id, ...Object.values(parts)].join("\n"));
    const subject = step ? `${step.plan}/${step.id}` : parts.Branch;
    return { candidate, subject, inName, held: terms.filter((term) => inName(term) || inText(term)) };
  });

  // Steps are counted, not checkpoints, or a step that was saved often would make its own words common.
  const holders = new Map(terms.map((term) => [term, new Set<string | undefined>()]));
  for (const { subject, held } of matches) for (const term of held) holders.get(term)?.add(subject);
  const subjects = new Set(matches.map(({ subject }) => subject)).size;
  const spread = (term: string): number => holders.get(term)?.size || 1;
  const idf = (term: string): number => Math.log(1 + subjects / spread(term));
  const weigh = (some: string[]): number => some.reduce((sum, term) => sum + idf(term), 0);

  const least = weigh(terms) * (resuming ? LEAST_SHARE.resuming : LEAST_SHARE.fresh);
  const fitting: { candidate: Candidate; score: number }[] = [];
  for (const [age, { candidate, inName, held }] of matches.entries()) {
    const named = weigh(held.filter(inName));
    const weight = weigh(held) + NAME_LIFT.fit * named;
    const rare = held.filter((term) => spread(term) <= 2).length;
    const fits = resuming
      ? weight >= least || rare >= ENOUGH_RARE_WORDS
      : weight >= least && held.length >= Math.min(2, terms.length);
    const score = (weigh(held) + NAME_LIFT.rank * named) * (1 + RECENCY_LIFT / (1 + age));
    if (fits) fitting.push({ candidate, score });
  }
  // An agent's last message may speak of any step, and must not hide what was saved about that one.
  const ranked = fitting.sort((a, b) => b.score - a.score).map(({ candidate }) => candidate);
  const [best] = ranked;
  return best?.session ? (ranked.find(({ trigger }) => trigger === "save") ?? best) : best;
}
