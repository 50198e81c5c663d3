const LEAD = String.raw`(?:resets?|try again|retry(?:ing)?|available again)\b[^.\d]{0,12}?`;
/** `try again in 2 hours 5 minutes`, `reset after 1h2m3s` */
const AFTER = new RegExp(String.raw`${LEAD}\b(?:in|after) ((?:[\d.]+ ?[a-z]+(?:,? and |,? )?)+)`, "i");
/** `resets 5pm (Europe/Berlin)`, `try again at 17:30`, `try again at Jan 3rd, 2027 9:32 AM` */
const AT = new RegExp(
  String.raw`${LEAD}(?:([a-z]{3})[a-z]* (\d{1,2})(?:st|nd|rd|th)?,? (?:(\d{4}),? )?(?:at )?)?(\d{1,2})(?=:\d\d|\s?[ap]m)(?::(\d\d))?\s?([ap]m)?(?: \(?(UTC|\w+/[\w/+-]+))?`,
  "i",
);
const ISO = new RegExp(String.raw`${LEAD}(\d{4}-\d\d-\d\d[T ][\d:.]*\d(?:Z|[+-]\d\d:\d\d)?)`, "i");
/** `usage limit reached|1798880000` */
const EPOCH = /limit reached\|(\d{10})\b/i;

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: HOUR_MS, d: DAY_MS };

/** When an agent says that its limit ends, if that is still to come. */
export function statedReset(words: string, nowMs: number): number | undefined {
  const resetMs =
    Number(EPOCH.exec(words)?.[1]) * 1000 ||
    Date.parse(ISO.exec(words)?.[1] ?? "") ||
    clockTime(words, nowMs) ||
    nowMs + durationMs(AFTER.exec(words)?.[1] ?? "");
  return resetMs > nowMs ? resetMs : undefined;
}

const durationMs = (text: string): number =>
  [...text.toLowerCase().matchAll(/([\d.]+) ?(ms|[smhd])/g)].reduce(
    (sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_MS[unit] ?? 0),
    0,
  );

function clockTime(words: string, nowMs: number): number | undefined {
  const [found, month = "", day, year, hour, minute = 0, half, zone] = AT.exec(words) ?? [];
  if (!found) return undefined;
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const offsetMs = zoneOffsetMs(zone, nowMs);
  // The zone's wall clock, held as if it were UTC.
  const wall = new Date(nowMs + offsetMs);
  const monthIndex = MONTHS.indexOf(month.toLowerCase());
  if (monthIndex >= 0) wall.setUTCFullYear(Number(year ?? wall.getUTCFullYear()), monthIndex, Number(day));
  // In December, January is next year's.
  if (!year && wall.getTime() < nowMs - 300 * DAY_MS) wall.setUTCFullYear(wall.getUTCFullYear() + 1);
  const resetMs = wall.setUTCHours(hours, Number(minute), 0, 0) - offsetMs;
  // A time that has only just passed is a late reset, and not tomorrow's.
  return monthIndex < 0 && resetMs < nowMs - HOUR_MS ? resetMs + DAY_MS : resetMs;
}

function zoneOffsetMs(timeZone: string | undefined, nowMs: number): number {
  try {
    const wall = new Date(nowMs).toLocaleString("sv", { timeZone });
    return Date.parse(`${wall}Z`) - (nowMs - (nowMs % 1000));
  } catch {
    return zoneOffsetMs(undefined, nowMs);
  }
}
