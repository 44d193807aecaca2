import { InputError } from "../../input/error.ts";

const LONGEST_HEADER = 16_000;
const PARTS = ["db", "compute", "encode", "total"];

/** The spans of one Server-Timing header, alone or among the other headers of a response. */
export function readServerTiming(typed: string): { name: string; ms: number | null; sub_read: boolean }[] {
  if (typed.length > LONGEST_HEADER)
    throw new InputError("That is too long for a header. Paste only the Server-Timing line.");
  const headers = [...typed.matchAll(/server-timing:(.*)/gi)].map(([, value]) => value);
  const spans = (headers.length ? headers.join(",") : typed)
    .replace(/"(?:[^"\\]|\\.)*"/g, (quoted) => (/^"[\d.]+"$/.test(quoted) ? quoted.slice(1, -1) : ""))
    .split(",")
    .filter((metric) => metric.trim())
    .map((metric) => {
      const name = metric.replace(/;.*/s, "").trim().toLowerCase();
      const ms = /;\s*dur\s*=\s*(\d+(?:\.\d+)?)\s*(?:;|$)/i.exec(metric)?.[1];
      return { name, ms: ms === undefined ? null : Number(ms), sub_read: !PARTS.includes(name) };
    });
  if (spans.every(({ ms }) => ms === null) || spans.some(({ name }) => !/^[\w.-]+$/.test(name))) {
    throw new InputError('That is not a Server-Timing header. Write it like --header "db;dur=12.5, total;dur=40".');
  }
  return spans;
}
