import { DAY, HOUR } from "../../input/duration.ts";
import { iso } from "../../input/time.ts";
import type { Chart } from "../../render/chart.ts";
import type { Point } from "../../reports/report.ts";

const BARS = "▁▂▃▄▅▆▇█";
const SERIES = [
  { level: "max", kind: "bar", color: "#9ec5f4" },
  { level: "p90", kind: "bar", color: "#3987e5" },
  { level: "median", kind: "line", color: "#d95926" },
] as const;

/** The fleet's concurrency for a comment, and as lines of bars for the terminal. `top` is the scale of those bars. */
export function chartOf(points: readonly Point[], top: number, side: string | undefined) {
  const [first, second] = points;
  const last = points.at(-1);
  if (!first || !second || !last) return [];
  const hourly = last.from - first.from < DAY && second.from - first.from <= HOUR;
  const [start, end] = hourly ? [11, 13] : second.from - first.from < DAY ? [8, 13] : [5, 10];
  const chart: Chart = {
    title: `Max (pale), p90 (dark), median (line)${side ? `, ${side}` : ""}, UTC`,
    labels: points.map(({ from }) =>
      iso(from)
        .slice(start, end)
        .replace(/T(\d\d)/, " $1h"),
    ),
    unit: "Attempts at once",
    series: SERIES.map(({ level, kind, color }) => ({ kind, color, values: points.map((point) => point[level]) })),
  };
  const bar = (value: number) => (value ? BARS.charAt(Math.ceil((value / top) * BARS.length) - 1) : "·");
  const lines = SERIES.map(
    ({ level }) => `${level.padEnd(7)}${points.map((point) => bar(point[level]).repeat(2)).join("")}`,
  );
  return [{ chart, bars: lines.join("\n"), top, from: iso(first.from), last: iso(last.from) }];
}
