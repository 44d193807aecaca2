import { concurrencyOf, timeAtLevels } from "../../evidence/concurrency.ts";
import { groupBy } from "../../evidence/group.ts";
import { countOf } from "../../evidence/phrases.ts";
import type { Attempt } from "../../evidence/rows.ts";
import { HOUR } from "../../input/duration.ts";
import { iso } from "../../input/time.ts";
import { holds, periodsOf, startOf, touches } from "../periods.ts";
import { figure, label, minor, type Point, report } from "../report.ts";
import { sorted, sum } from "../totals.ts";

const LEVELS = { median_concurrency: figure("Median"), p90_concurrency: figure("p90"), max_concurrency: figure("Max") };
const HOURLY = { hour_start: label("Hour", "time"), ...LEVELS, partial: minor(figure("Partial", "text")) };

/** `time` is how long each level lasted; null for an hour that no host covered. */
type Hour = { from: number; start: string; time: number[] | null; partial: boolean };

/** Quantiles come from the hours' times, since their own quantiles cannot be combined. */
function levelsOver(hours: readonly Hour[]) {
  const total: number[] = [];
  for (const { time } of hours) {
    for (const [level, length] of time?.entries() ?? []) total[level] = (total[level] ?? 0) + length;
  }
  return total.length ? concurrencyOf(total) : null;
}

function columnsOver(hours: readonly Hour[]) {
  const { median = null, p90 = null, max = null } = levelsOver(hours) ?? {};
  return { median_concurrency: median, p90_concurrency: p90, max_concurrency: max };
}

function hourly(hour: Hour) {
  return { hour_start: hour.start, ...columnsOver([hour]), partial: hour.partial };
}

/** A day's hours fit a phone; a longer window gets a few longer steps. */
function points(hours: readonly Hour[]): Point[] {
  const step = hours.length <= 24 ? 1 : Math.ceil(hours.length / 8);
  return hours.flatMap(({ from }, index) => {
    const levels = index % step === 0 && levelsOver(hours.slice(index, index + step));
    return levels ? [{ from, ...levels }] : [];
  });
}

export const concurrency = report({
  question: "How many attempts ran at once, hour by hour?",
  caveat: "A higher slot count without more landings can be more waiting or repeated work.",
  next: "if the maximum is pinned, look for its mechanism in the refusals report before you name a cause.",
  method:
    "Levels are weighted by time, idle time included. An unfinished attempt ends at its lease, else its heartbeat.",
  datasets: ["attempts"],
  tables: {
    by_project: {
      title: "Over the whole window",
      columns: { project_id: label("Project", "text", "(all)"), ...LEVELS },
    },
    fleet: { title: "All together, by hour", columns: HOURLY, shape: "events", folded: true },
    rows: {
      title: "Each project, by hour",
      columns: { project_id: label("Project"), ...HOURLY },
      shape: "events",
      folded: true,
    },
  },
  find({ rows: { attempts }, span, projects, gaps }) {
    const spans = periodsOf(span, HOUR);
    const starts = spans.map(({ from }) => iso(startOf(from, HOUR)));
    const sweep = (project: string | null, held: readonly Attempt[]): Hour[] => {
      const { some, all } = gaps(project);
      const endless = held.length > 0 && held.every(({ ended }) => ended === null);
      const times = timeAtLevels(held, spans);
      return spans.map((hour, index) => {
        const time = times[index] ?? [];
        const unread = endless || (time.length < 2 && all.some((gap) => holds(gap, hour)));
        const partial = hour.to - hour.from < HOUR || touches(some, hour);
        return { from: hour.from, start: starts[index] ?? "", time: unread ? null : time, partial };
      });
    };
    const grouped = groupBy(attempts, ({ project }) => project);
    const each = [...new Set([...projects, ...grouped.keys()])].sort().map((project_id) => ({
      project_id,
      hours: sweep(project_id, grouped.get(project_id) ?? []),
    }));
    const fleet = sweep(null, attempts);
    const whole = levelsOver(fleet);
    const endless = sum(attempts, ({ ended, count }) => (ended === null ? count : 0));
    return {
      answer: whole
        ? `At most ${countOf(whole.max, "attempt")} ran at once; the median was ${whole.median} and p90 ${whole.p90}.`
        : "Concurrency is unknown, since this source does not say when attempts end.",
      notes: [whole !== null && endless > 0 && `Left out for want of an end: ${countOf(endless, "attempt")}.`],
      points: points(fleet),
      tables: {
        by_project: [
          { project_id: null, ...columnsOver(fleet) },
          ...each.map(({ project_id, hours }) => ({ project_id, ...columnsOver(hours) })),
        ],
        fleet: fleet.map(hourly),
        rows: sorted(
          each.flatMap(({ project_id, hours }) => hours.map((hour) => ({ project_id, ...hourly(hour) }))),
          "hour_start",
        ),
      },
    };
  },
});
