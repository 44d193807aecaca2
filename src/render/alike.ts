type Row = Record<string, unknown>;

/** Merges the rows that differ only in `keys`, each of which then holds a list. The first appearance sets the order. */
export function alike(rows: readonly Row[], keys: readonly string[]): Row[] {
  const groups = new Map<string, Row[]>();
  for (const row of rows) {
    const rest = JSON.stringify(Object.entries(row).filter(([key]) => !keys.includes(key)));
    const group = groups.get(rest) ?? [];
    group.push(row);
    groups.set(rest, group);
  }
  return [...groups.values()].map((group) => ({
    ...group[0],
    ...Object.fromEntries(keys.map((key) => [key, group.map((row) => row[key])])),
  }));
}
