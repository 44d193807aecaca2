import { readStamp } from "../../input/time.ts";

// Logs pass through these by the million, too fast for a schema. A field of the wrong type is unknown.

export type Fields = Record<string, unknown>;

const LONGEST_NAME = 300;
/** Its day is one that every month has, or is checked by the slower reader: `Date.parse` rolls February 30 over. */
const ZONED = /^\d{4}-\d\d-(?:[01]\d|2[0-8]|(?<!-02-)(?:29|30))T[\d:.]+(?:Z|[+-]\d\d:\d\d)$/;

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

/** Null for Go's zero time too, which means that there is none. */
export function instantOf(value: unknown): number | null {
  if (typeof value !== "string") return null;
  const instant = ZONED.test(value) ? Date.parse(value) : readStamp(value.trim());
  return instant !== null && instant > 0 ? instant : null;
}
