export type DateOrder = "dmy" | "mdy";

const MONTHS = "january february march april may june july august september october november december".split(" ");
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+/;
const CLOCK =
  /(?:^|(?<=\d)t|[\s:,]+(?:at\s+)?)(\d\d?):(\d\d)(:\d\d(?:[.,]\d+)?)?\s*(?:([ap])\.?m\.?)?\s*(z|utc|gmt)?\s*([+-]\d\d?(?::?\d\d)?)?(?:\s+\(?[a-z ]+\)?(?<=[+-]\d\d:?\d\d.*))?/;
const COMPACT = /^(\d{4})(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d)(.*))?$/;

/** A time that `readStamp` can read. `order` is how its day and month were told apart, if only by their places. */
export type Respelled = { stamp: string; order: DateOrder | "assumed" | null };

/** Rewrites the ways in which people and spreadsheets spell a time, year first. */
export function respell(typed: string, assumed: DateOrder): Respelled | null {
  const text = typed.toLowerCase().replace(WEEKDAY, "");
  const compact = COMPACT.exec(text);
  if (compact) {
    const [, year, month, day, hour = "0", minute = "00", second = "00", rest = ""] = compact;
    return { stamp: `${year}-${month}-${day} ${hour}:${minute}:${second}${rest}`, order: null };
  }
  const [clock = "", hour = "0", minute = "00", second = "", half, utc = "", offset = ""] = CLOCK.exec(text) ?? [];
  if (half && Number(hour) > 12) return null;
  const hours = half ? (Number(hour) % 12) + (half === "p" ? 12 : 0) : hour;
  const date = dateOf((clock ? text.replace(clock, " ") : text).trim(), assumed);
  return date && { stamp: `${date.stamp} ${hours}:${minute}${second}${utc}${offset}`, order: date.order };
}

function dateOf(text: string, assumed: DateOrder): Respelled | null {
  const parts = text.replace(/(?<=\d)(?:st|nd|rd|th)\b/, "").match(/[^\s,./-]+/g) ?? [];
  const [first = "", second = "", third = ""] = parts;
  if (parts.length !== 3) return null;
  const spell = (year: string, month: string, day: string, order: Respelled["order"] = null) => ({
    stamp: `${year.length === 2 ? `20${year}` : year}-${monthOf(month) || month}-${day}`,
    order,
  });
  if (/^\d{4}$/.test(first)) return spell(first, second, third);
  if (monthOf(first)) return spell(third, first, second);
  if (monthOf(second) || Number(first) === Number(second)) return spell(third, second, first);
  // No country that writes its dates with dots puts the month first.
  if (Number(first) > 12 || (text.includes(".") && Number(second) <= 12)) return spell(third, second, first, "dmy");
  if (Number(second) > 12) return spell(third, first, second, "mdy");
  return assumed === "dmy" ? spell(third, second, first, "assumed") : spell(third, first, second, "assumed");
}

function monthOf(word: string): number {
  return word.length < 3 ? 0 : MONTHS.findIndex((month) => month.startsWith(word)) + 1;
}
