import { countOf } from "../../evidence/phrases.ts";
import { HOUR } from "../../input/duration.ts";
import { iso } from "../../input/time.ts";
import { show } from "../format.ts";
import { holds } from "../periods.ts";
import { figure, label, minor, report } from "../report.ts";
import { least, most, perGroup, ratio, sorted, sum, sumKnown } from "../totals.ts";

const ROUTE = { route: label("Route"), status_class: label("Status"), requests: figure("Requests") };

export const latency = report({
  question: "Which Hub routes are slow, and since when?",
  caveat:
    "Percentiles cannot be averaged, so a route shows the range of its buckets. One Server-Timing header is one sample.",
  next: "find the hour in which a route's p95 rose; --header explains where one slow response spent its time.",
  datasets: ["latency"],
  tables: {
    by_route: {
      title: "By route",
      columns: {
        ...ROUTE,
        mean_ms: minor(figure("Mean", "ms")),
        lowest_p50_ms: minor(figure("Lowest p50", "ms")),
        highest_p50_ms: minor(figure("Highest p50", "ms")),
        lowest_p95_ms: minor(figure("Lowest p95", "ms")),
        highest_p95_ms: figure("Highest p95", "ms"),
        max_ms: minor(figure("Max", "ms")),
      },
    },
    rows: {
      title: "By hour",
      shape: "events",
      folded: true,
      columns: {
        from: label("From", "time"),
        hours: figure("Hours"),
        ...ROUTE,
        p50_ms: figure("p50", "ms"),
        p95_ms: figure("p95", "ms"),
        max_ms: figure("Max", "ms"),
      },
    },
  },
  find({ rows: { latency: all }, span }) {
    const buckets = all.filter(({ at, until }) => holds(span, { from: at, to: until }));
    const routes = perGroup(
      buckets,
      [(row) => row.route, (row) => row.status_class],
      (group, { route, status_class }) => ({
        route,
        status_class,
        requests: sum(group, (row) => row.count),
        mean_ms: ratio(
          sumKnown(group, (row) => row.sum_ms),
          sum(group, (row) => row.sum_ms !== null && row.count),
          2,
        ),
        lowest_p50_ms: least(group, (row) => row.p50_ms),
        highest_p50_ms: most(group, (row) => row.p50_ms),
        lowest_p95_ms: least(group, (row) => row.p95_ms),
        highest_p95_ms: most(group, (row) => row.p95_ms),
        max_ms: most(group, (row) => row.max_ms),
      }),
    );
    const rows = buckets.map(({ at, until, route, status_class, count, p50_ms, p95_ms, max_ms }) => ({
      from: iso(at),
      hours: (until - at) / HOUR,
      route,
      status_class,
      requests: count,
      p50_ms,
      p95_ms,
      max_ms,
    }));
    const [top] = sorted(routes, "-highest_p95_ms", "route", "status_class");
    const split = all.length - buckets.length;
    return {
      answer: top
        ? `The highest p95 was ${show(top.highest_p95_ms, "ms")}, on ${top.route}.`
        : "The Hub has no whole bucket of route history in the window.",
      notes: [split > 0 && `Left out for crossing the window's edge: ${countOf(split, "bucket")}. Use whole hours.`],
      tables: { by_route: routes, rows: sorted(rows, "route", "status_class", "from") },
    };
  },
});
