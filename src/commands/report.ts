import { isoSpan } from "../evidence/span.ts";
import { InputError } from "../input/error.ts";
import { pickName } from "../input/suggest.ts";
import { REPORT_NAMES, REPORTS } from "../reports/catalog.ts";
import { readServerTiming } from "../reports/latency/server-timing.ts";
import { layOut } from "../reports/layout.ts";
import type { Findings, Report, Row } from "../reports/report.ts";
import type { Request, Result } from "./command.ts";
import type { Context } from "./context.ts";
import { withIncident } from "./evidence/defaults.ts";
import { PROGRAM } from "./parse.ts";
import { chartOf } from "./report/chart.ts";
import { declared } from "./report/declare.ts";
import { type Flags, REPORT_FLAGS } from "./report/flags.ts";
import { inputOf, readSides, unlikeHosts } from "./report/gather.ts";
import { sourceFor } from "./report/scope.ts";
import { askedWindows } from "./report/windows.ts";

const SIDES = ["before", "after"];

export async function run({ args, flags, block }: Request<typeof REPORT_FLAGS>, context: Context): Promise<Result> {
  if (args.length === 0) {
    const reports = REPORT_NAMES.map((name) => ({ name, question: REPORTS[name].question }));
    return { template: "reports", value: { program: PROGRAM[context.place], reports } };
  }
  // As a phone may give it: "Tokens daily."
  const typed = args.join("-").replace(/[.,:!?]$/, "");
  const name = pickName("report", typed, REPORT_NAMES);
  checkFlags(name, flags);
  const header = flags.header ?? (name === "latency" ? block : null);
  if (header) return { template: "report-header", value: { report: name, samples: 1, rows: readServerTiming(header) } };

  const report = REPORTS[name];
  const table = pickName(`table of ${name} named`, flags.table ?? "rows", Object.keys(report.tables));
  const answered = await answer(name, report, flags, context);
  return { template: "report", value: answered.value, raw: flags.csv && (await csvOf(report, table, answered)) };
}

async function csvOf(report: Report, table: string, { value, tables }: Awaited<ReturnType<typeof answer>>) {
  if (value.coverage.status === "unavailable") throw new InputError(value.answer);
  // A sheet has no place for them but in each row.
  const about = { source: value.source, hosts_read: value.hosts.join(" "), coverage: value.coverage.status };
  const rows = (tables[table] ?? []).map((row) => {
    const span = value.window ?? value.windows?.counted[row.window === "after" ? "after" : "before"];
    return { ...row, window_from: span?.from, window_to: span?.to, ...about };
  });
  const [gap] = value.coverage.gaps;
  if (gap && rows.length === 0) {
    throw new InputError(
      `There are no rows, but that is not known of ${gap.host}: ${gap.cause}. Leave out --csv to see every gap.`,
    );
  }
  const own = Object.keys(report.tables[table]?.columns ?? {});
  const fields = [...(value.windows ? ["window"] : []), ...own, "window_from", "window_to", ...Object.keys(about)];
  return (await import("../render/csv.ts")).renderCsv(fields, rows);
}

function checkFlags(name: string, flags: Flags): void {
  for (const [flag, owner] of [
    ["header", "latency"],
    ["deployed", "github-timing"],
  ] as const) {
    if (flags[flag] !== undefined && name !== owner)
      throw new InputError(`--${flag} belongs to the ${owner} report. Leave it out.`);
  }
  const rival = ["json", "header"].find((flag) => flag in flags);
  if (flags.csv && rival) throw new InputError(`--csv cannot go with --${rival}. Keep one.`);
  if (flags.table && !flags.csv) throw new InputError("--table chooses what --csv prints. Add --csv, or leave it out.");
}

async function answer(name: string, chosen: Report, typed: Flags, context: Context) {
  const { incident } = context;
  const { source: recorded, project, branch, job } = withIncident(typed, incident);
  const flags = { ...typed, source: recorded, project, branch, job };
  const asked = askedWindows(flags, context.now);
  const { source, report } = await sourceFor(name, chosen, flags, context);
  const retired = source.readers
    .map(({ host }) => host)
    .filter((host) => incident?.retired.some((each) => each.host.toLowerCase() === host.toLowerCase()));
  const { sides, projects } = await readSides(report, { source, projects: project, retired }, asked.spans);
  const config = context.config.sources[source.name];
  const rates = config?.type === "detent" ? config.rates : undefined;

  const leftOut = unlikeHosts(report, sides);
  const inputs = sides.map((side) => inputOf(report, side, projects, leftOut));
  const found = inputs.map((input, index): Findings => {
    if (input.hosts.length > 0) return report.find({ ...input, rates, deployed: flags.deployed });
    const causes = sides[index]?.reads.flatMap(({ host, causes: own }) =>
      own.map(({ cause }) => (cause.startsWith(host) ? cause : `${host}: ${cause}`)),
    );
    return { answer: `The ${name} report is unavailable. ${[...new Set(causes)].slice(0, 3).join("; ")}.`, tables: {} };
  });
  const side = (index: number) => (asked.pair ? SIDES[index] : undefined);
  const rowsOf = (table: string): Row[][] =>
    found.map(({ tables }, index) =>
      asked.pair
        ? (tables[table] ?? []).map((row) => ({ window: side(index) ?? null, ...row }))
        : (tables[table] ?? []),
    );
  const shown = Object.entries(report.tables).map(([key, table]) => ({ key, table, rows: rowsOf(key) }));
  const tables = Object.fromEntries(shown.map(({ key, rows }) => [key, rows.flat()]));

  const { coverage, skipped, cautions } = declared(sides, projects, leftOut);
  const notes = [
    asked.note,
    ...cautions,
    ...found.flatMap(({ notes: own = [] }, index) =>
      own.map((note) => note && (asked.pair ? `${index ? "After" : "Before"}: ${note}` : note)),
    ),
  ];
  const top = Math.max(1, ...found.flatMap(({ points = [] }) => points.map(({ max }) => max)));
  const { pair, spans } = asked;
  const value = {
    report: name,
    question: report.question,
    answer: found.map(({ answer: own }, index) => (pair ? `${index ? "After" : "Before"}: ${own}` : own)).join(" "),
    next: found.at(-1)?.next ?? report.next,
    caveat: report.caveat,
    method: report.method ?? null,
    source: source.name,
    hosts: [...new Set(inputs.flatMap(({ hosts }) => hosts.map(({ host }) => host)))],
    projects: projects ?? "all",
    window: !pair && spans[0] ? isoSpan(spans[0]) : undefined,
    windows: pair
      ? {
          before: isoSpan(pair.before),
          after: isoSpan(pair.after),
          closed: pair.closed,
          counted: { before: isoSpan(pair.counted.before), after: isoSpan(pair.counted.after) },
        }
      : undefined,
    coverage,
    skipped_lines: skipped,
    notes: [...new Set(notes.filter(Boolean))],
    ...tables,
    layout: shown.flatMap(({ table, rows }) => layOut(table, rows) ?? []),
    charts: found.flatMap(({ points = [] }, index) => chartOf(points, top, side(index))),
    command: context.spell(["report", name], REPORT_FLAGS, {
      ...flags,
      ...asked.flags,
      source: flags.log && !flags.host ? flags.source : source.name,
      csv: undefined,
      table: undefined,
    }),
  };
  return { value, tables };
}
