import { roughDuration, SECOND } from "../input/duration.ts";
import { shortTime } from "../input/time.ts";
import type { Cell, Format } from "./report.ts";
import { round } from "./totals.ts";

const SIZES = [
  [1e9, "B"],
  [1e6, "M"],
  [1e3, "k"],
] as const;

function plain(value: number): string {
  const text = String(Math.abs(value) < 1 ? Number(value.toPrecision(2)) : round(value, 2));
  return value < 1000 ? text : text.replace(/(?<!\.\d*)\B(?=(\d{3})+\b)/g, ",");
}

const NUMBERS: Partial<Record<Format, (value: number) => string>> = {
  large(value) {
    const [size, mark] = SIZES.find(([each]) => Number(value.toPrecision(3)) >= each) ?? [1, ""];
    return `${Number((value / size).toPrecision(3))}${mark}`;
  },
  share: (value) => `${round(value * 100, value < 0.01 ? 2 : 1)}%`,
  percent: (value) => `${round(value, 1)}%`,
  seconds: (value) => (value < 10 ? `${round(value, 1)} s` : roughDuration(value * SECOND)),
  ms: (value) => `${plain(round(value, value < 10 ? 2 : 0))} ms`,
};

/** A value as a person reads it. JSON and CSV keep it exact. */
export function show(value: Cell, format: Format = "number"): string {
  if (value === null) return "unknown";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number") return format === "text" ? String(value) : (NUMBERS[format] ?? plain)(value);
  if (format === "time") return shortTime(Date.parse(value)).slice(0, -" UTC".length);
  return format === "hash" ? value.slice(0, 10) : value;
}

/** A sum that lacks some of its parts. */
export function atLeast(value: Cell, lacking: Cell | undefined, format: Format): string {
  if (!lacking) return show(value, format);
  return value ? `≥ ${show(value, format)}` : show(null);
}
