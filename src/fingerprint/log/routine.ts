import type { Line } from "./lines.ts";

/** So many lines that start alike are routine, such as progress or the names of passing tests. */
const ROUTINE = 8;

function startOf({ bare }: Line): string {
  return bare.slice(0, bare.indexOf(" ") + 1 || undefined).replace(/\d+/g, "0");
}

/** For each line, whether it is routine. A cause is usually what a log says seldom. */
export function routineIn(lines: readonly Line[]): boolean[] {
  const starts = lines.map(startOf);
  const counts = new Map<string, number>();
  for (const start of starts) counts.set(start, (counts.get(start) ?? 0) + 1);
  return starts.map((start) => (counts.get(start) ?? 0) >= ROUTINE);
}
