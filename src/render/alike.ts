import { groupBy } from "../evidence/group.ts";

type Row = Record<string, unknown>;

/** Merges the rows that differ only in `keys`, each of which then holds a list. The first appearance sets the order. */
export function alike(rows: readonly Row[], keys: readonly string[]): Row[] {
  const groups = groupBy(rows, (row) => JSON.stringify(Object.entries(row).filter(([key]) => !keys.includes(key))));
  return [...groups.values()].map((group) => ({
    ...group[0],
    ...Object.fromEntries(keys.map((key) => [key, group.map((row) => row[key])])),
  }));
}
