import { groupBy } from "../evidence/group.ts";
import type { Cell } from "./report.ts";

type Group<T> = [T, ...T[]];

/** One result for each group of rows that agree on every key. */
export function perGroup<T, R>(
  rows: readonly T[],
  keys: readonly ((row: T) => Cell)[],
  total: (group: Group<T>, first: T) => R,
): R[] {
  const results: R[] = [];
  const split = (group: Group<T>, depth: number) => {
    const keyOf = keys[depth];
    if (!keyOf || group.length === 1) results.push(total(group, group[0]));
    else for (const part of groupBy(group, keyOf).values()) split(part as Group<T>, depth + 1);
  };
  if (rows.length) split([...rows] as Group<T>, 0);
  return results;
}

export const byProject = (row: { project: string | null }) => row.project;

export const byItem = (row: { item: string | null }) => row.item;

/** True counts as one, and what is unknown adds nothing. */
export function sum<T>(rows: readonly T[], read: (row: T) => number | boolean | null): number {
  let total = 0;
  for (const row of rows) total += Number(read(row));
  return total;
}

function ofKnown(combine: (a: number, b: number) => number) {
  return <T>(rows: readonly T[], read: (row: T) => number | null): number | null => {
    let result: number | null = null;
    for (const row of rows) {
      const value = read(row);
      if (value !== null) result = result === null ? value : combine(result, value);
    }
    return result;
  };
}

// Each is null when no row knows the value.
export const sumKnown = ofKnown((a, b) => a + b);
export const least = ofKnown(Math.min);
export const most = ofKnown(Math.max);

export function round(value: number, places: number): number {
  return Math.round(value * 10 ** places) / 10 ** places;
}

/** Null without a numerator or a denominator. */
export function ratio(part: number | null, whole: number | null, places: number): number | null {
  return part === null || !whole ? null : round(part / whole, places);
}

/** Sorts by columns in turn, a leading `-` for the largest first. Unknown comes last. */
export function sorted<T extends Record<string, Cell>>(
  rows: T[],
  ...order: ((keyof T & string) | `-${keyof T & string}`)[]
): T[] {
  const steps = order.map((step) => (step[0] === "-" ? { key: step.slice(1), sign: -1 } : { key: step, sign: 1 }));
  return rows.sort((one, other) => {
    for (const { key, sign } of steps) {
      const a = one[key] ?? null;
      const b = other[key] ?? null;
      if (a !== b) return a === null ? 1 : b === null ? -1 : a < b ? -sign : sign;
    }
    return 0;
  });
}
