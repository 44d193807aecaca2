/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(rows: Iterable<T>, keyOf: (row: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const row of rows) {
    const key = keyOf(row);
    const group = groups.get(key);
    if (group) group.push(row);
    else groups.set(key, [row]);
  }
  return groups;
}

/** Totals by key, largest first, and in the keys' order among equals. */
export function tally<T>(
  rows: Iterable<T>,
  keyOf: (row: T) => string | null,
  weigh: (row: T) => number = () => 1,
): Map<string, number> {
  const totals = new Map<string, number>();
  for (const row of rows) {
    const key = keyOf(row);
    if (key !== null) totals.set(key, (totals.get(key) ?? 0) + weigh(row));
  }
  return new Map([...totals].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)));
}
