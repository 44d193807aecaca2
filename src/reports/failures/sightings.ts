import type { ReportDatasets } from "../datasets.ts";

type Sighting = ReportDatasets["startups" | "scans"];

/** A host's recorded failures, and those of its log that are not the same ones again. Each explains one logged line. */
export function withLogged<T extends Sighting>(
  recorded: readonly T[],
  logged: readonly T[],
  same: (recorded: T, logged: T) => boolean,
): T[] {
  const left = [...logged];
  const known = recorded.map((row) => {
    const index = left.findIndex((other) => same(row, other));
    const [twin] = index < 0 ? [] : left.splice(index, 1);
    // The log knows more of an admission run than its record does.
    return { ...twin, ...Object.fromEntries(Object.entries(row).filter(([, value]) => !twin || value !== null)) } as T;
  });
  return [...known, ...left];
}
