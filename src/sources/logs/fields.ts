import { readStamp } from "../../input/time.ts";

// Logs pass through these by the million, too fast for a schema. A field of the wrong type is unknown.

export type Fields = Record<string, unknown>;

const LONGEST_NAME = 300;
/** Its day is one that every month has, or is checked by the slower reader: `Date.parse` rolls February 30 over. */
const ZONED = /^\d{4}-\d\d-(?:[01]\d|2[0-8]|(?<!-02-)(?:29|30))T\d\d:\d\d:[0-5]\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)$/;
const SECONDS = "2026-09-14T21:12:".length;

export function objectOf(value: unknown): Fields | null {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Fields) : null;
}

export function objectsOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(objectOf) : [];
}

/** Null for text that is not one JSON object. */
export function readObject(text: string): Fields | null {
  if (!text.startsWith("{") || !text.endsWith("}")) return null;
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** A count or a length, which a tool may have put in quotes. */
export function numberOf(value: unknown): number | null {
  const number = typeof value === "string" && /^\d+(\.\d+)?$/.test(value) ? Number(value) : value;
  return typeof number === "number" && number >= 0 && number < Number.POSITIVE_INFINITY ? number : null;
}

export function nameOf(value: unknown): string | null {
  return typeof value === "string" ? value.trim().slice(0, LONGEST_NAME) || null : null;
}

let minute = { text: "", zone: "", at: Number.NaN };

/** A log's lines share their minute with the one before, and parsing each whole time would take an eighth of a read. */
function readZoned(time: string): number {
  const zone = time.length - (time.endsWith("Z") ? "Z" : "+00:00").length;
  if (time.slice(0, SECONDS) !== minute.text || time.slice(zone) !== minute.zone) {
    minute = { text: time.slice(0, SECONDS), zone: time.slice(zone), at: 0 };
    minute.at = Date.parse(`${minute.text}00${minute.zone}`);
  }
  const digit = (offset: number) => (SECONDS + offset < zone ? time.charCodeAt(SECONDS + offset) - 48 : 0);
  return minute.at + digit(0) * 10_000 + digit(1) * 1000 + digit(3) * 100 + digit(4) * 10 + digit(5);
}

/** Null for Go's zero time too, which means that there is none. */
export function instantOf(value: unknown): number | null {
  if (typeof value !== "string") return null;
  const instant = ZONED.test(value) ? readZoned(value) : readStamp(value.trim());
  return instant !== null && instant > 0 ? instant : null;
}
