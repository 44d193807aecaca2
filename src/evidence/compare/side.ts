import { SECOND } from "../../input/duration.ts";
import { concurrencyOf, timeAtLevels } from "../concurrency.ts";
import { groupBy, tally } from "../group.ts";
import type { Sample } from "../judge/trial.ts";
import type { Side } from "../results.ts";
import type { Attempt, Hold, Landing, Stay } from "../rows.ts";
import { within } from "../span.ts";

/** One project's rows around both windows. Null is what cannot be told. */
export type ProjectRows = {
  attempts: readonly Attempt[];
  /** First landings, by item. */
  deliveries: ReadonlyMap<string, Landing> | null;
  stays: readonly Stay[] | null;
  holds: readonly Hold[] | null;
};

export function sideOf({ span, trials }: Sample<Attempt>, rows: ProjectRows): Side {
  const counts = { attempts: 0, succeeded: 0, failed: 0, other: 0, active: 0 };
  for (const { outcome, count } of trials) {
    counts.attempts += count;
    counts[outcome] += count;
  }
  const delivered = { autonomous: 0, operator: 0, correction: 0, unattributed: 0 };
  for (const { at, by } of rows.deliveries?.values() ?? []) if (within(span, at)) delivered[by]++;
  const timed = rows.attempts.length > 0 && rows.attempts.every(({ ended }) => ended !== null);
  const classOf = (attempt: Attempt) => (attempt.outcome === "failed" ? (attempt.class ?? "unclassified") : null);
  return {
    ...counts,
    failure_classes: Object.fromEntries(tally(trials, classOf, ({ count }) => count)),
    delivered: rows.deliveries && delivered,
    concurrency: timed && span.from < span.to ? concurrencyOf(timeAtLevels(rows.attempts, [span])[0] ?? []) : null,
    stages:
      timed || rows.stays
        ? stageTimes(
            timed ? trials : [],
            (rows.stays ?? []).filter(({ at }) => within(span, at)),
          )
        : null,
    holds: rows.holds && Object.fromEntries(tally(holdsAt(span.to, rows.holds, rows.deliveries), ({ lane }) => lane)),
  };
}

/** The holds outstanding just before an instant, one for each item. */
export function holdsAt(instant: number, holds: readonly Hold[], deliveries: ProjectRows["deliveries"]): Hold[] {
  const outstanding = holds.filter(({ item, since, until }) => {
    const landed = deliveries?.get(item)?.at ?? instant;
    return since < instant && (until ?? instant) >= instant && !(since < landed && landed < instant);
  });
  return [...new Map(outstanding.sort((a, b) => a.since - b.since).map((hold) => [hold.item, hold])).values()];
}

function stageTimes(attempts: readonly Attempt[], stays: readonly Stay[]): NonNullable<Side["stages"]> {
  const lengths = new Map<string, number[]>([["attempt", []]]);
  for (const { started, ended, outcome } of attempts) {
    if (outcome !== "active" && ended !== null) lengths.get("attempt")?.push(ended - started);
  }
  for (const [stage, its] of groupBy(stays, (stay) => stay.stage.toLowerCase()))
    lengths.set(
      stage,
      its.map(({ length }) => length),
    );
  return Object.fromEntries(
    [...lengths]
      .filter(([, all]) => all.length > 0)
      .map(([stage, all]) => {
        const sorted = Float64Array.from(all).sort();
        const at = (tenths: number) =>
          Math.round((sorted[Math.ceil((sorted.length * tenths) / 10) - 1] as number) / SECOND);
        return [stage, { count: sorted.length, median: at(5), p90: at(9) }];
      }),
  );
}
