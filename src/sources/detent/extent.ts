import type { Cause, Read } from "../../evidence/read.ts";
import { intersect, type Span, subtract } from "../../evidence/span.ts";
import { DAY, MINUTE, roughDuration, SECOND } from "../../input/duration.ts";
import { iso, shortTime } from "../../input/time.ts";
import { distinct, firstIdAt, IN_PROJECTS } from "./bounds.ts";
import { type Database, millis } from "./database.ts";

export const RETENTION = 30 * DAY;

const SHORTEST_SILENCE = 15 * MINUTE;
const RECENT_ATTEMPTS = 300;
const DENSE_RUN = 20;

/** What a host's history can vouch for. */
export type Extent = {
  projects: string[];
  /** Its first and last signs of life; null in an empty history. */
  life: Span | null;
  /** How long it may record nothing before it counts as silent. */
  silence: number;
};

/** A row that cannot be counted. It leaves its own second unknown, for its own project. */
export type Flaw = { project: string; at: number; cause: string };

export function extentOf(database: Database, silence: number | undefined): Extent {
  database.need("work_attempts", "id", "project_id", "started_at", "completed_at", "terminal_state");
  const tables = ["work_attempts", "workflow_phase_events"].filter((table) => database.has(table, "project_id"));
  const projects = [...new Set(tables.flatMap((table) => distinct(database, table, "project_id")))];
  const beat = millis(`coalesce(completed_at, ${database.optional("work_attempts", "heartbeat_at")}, started_at)`);
  const recent = database.rows<[number | null, number | null]>(
    `select ${millis("started_at")}, ${beat} from work_attempts order by id desc limit ${RECENT_ATTEMPTS}`,
  );
  const edge = (table: string, column: string, order: string) =>
    database.has(table, column)
      ? database.value<number>(`select ${millis(column)} from ${table} order by rowid ${order} limit 1`)
      : null;
  const clocks = [
    ["work_attempts", "started_at"],
    ["worker_generations", "started_at"],
    ["scheduler_decisions", "decision_at"],
  ] as const;
  const signs = [
    ...clocks.flatMap(([table, column]) => [edge(table, column, "asc"), edge(table, column, "desc")]),
    ...recent.flat(),
    database.value<number>(`select max(${beat}) from work_attempts where ${IN_PROJECTS} and completed_at is null`, {
      projects: JSON.stringify(projects),
    }),
  ].filter((at) => at !== null);
  const life = signs.length ? { from: Math.min(...signs), to: Math.max(...signs) } : null;
  return { projects, life, silence: silence ?? usualSilence(recent) };
}

/**
 * An idle Detent writes nothing, and neither does a stale copy. Only a silence longer than the host's own habit tells
 * them apart. The two longest pauses are passed over, since they may have been outages.
 */
function usualSilence(newestFirst: [number | null, number | null][]): number {
  const pauses: number[] = [];
  let busyUntil: number | null = null;
  for (const [started, ended] of newestFirst.toReversed()) {
    if (started === null) continue;
    if (busyUntil !== null) pauses.push(started - busyUntil);
    busyUntil = Math.max(busyUntil ?? started, ended ?? started);
  }
  return Math.max(SHORTEST_SILENCE, 1.5 * (pauses.sort((a, b) => b - a)[2] ?? 0));
}

/** Pruning spares some rows, so an old window looks populated. What gives it away is ids that are missing. */
function isPruned(database: Database, span: Span): boolean {
  const first = firstIdAt(database, "work_attempts", "started_at", span.from);
  const low = database.value<number>("select max(id) from work_attempts where id < :first", { first }) ?? 0;
  const next = firstIdAt(database, "work_attempts", "started_at", span.to);
  const high =
    database.value<number>(
      "select coalesce((select min(id) from work_attempts where id >= :next), max(id)) from work_attempts",
      { next },
    ) ?? 0;
  return (
    (database.value<number>("select count(*) from work_attempts where id > :low and id <= :high", { low, high }) ?? 0) <
    high - low
  );
}

/** Where the attempts stop being sparse, if the oldest are missing: someone has pruned sooner than Detent does. */
function thinnedUntil(database: Database): number | null {
  const densely = (id: number) => {
    const sql = `select max(id) - :id < 2 * count(*) from (select id from work_attempts where id >= :id order by id limit ${DENSE_RUN})`;
    return database.value<number>(sql, { id }) !== 0;
  };
  if (densely(1)) return null;
  let [low, high] = [1, database.value<number>("select max(id) from work_attempts") ?? 0];
  while (low < high) {
    const id = Math.floor((low + high) / 2);
    if (densely(id)) high = id;
    else low = id + 1;
  }
  // That run may begin with a few spared rows, so the history is trusted from its first two neighbours.
  return database.value<number>(
    `select ${millis("started_at")} from work_attempts a where id >= :low and exists (select 1 from work_attempts where id = a.id + 1) order by id limit 1`,
    { low },
  );
}

/** How much of a span the history covers, and why not the rest. */
export function coverageIn(
  database: Database,
  extent: Extent,
  span: Span,
  now: number,
  flaws: readonly Flaw[],
): Pick<Read<never>, "covered" | "causes"> {
  const { life, silence, projects } = extent;
  if (!life) return { covered: [], causes: [{ span, cause: "its history is empty", beforeHistory: true }] };
  const retained = life.to - RETENTION;
  const aged = span.from < retained && isPruned(database, { from: span.from, to: Math.min(span.to, retained) });
  const horizon = Math.max(aged ? retained : 0, thinnedUntil(database) ?? 0);
  const pruned = horizon > life.from;
  const known = { from: pruned ? horizon : life.from, to: now - life.to > silence ? life.to + SECOND : now };
  const causes: Cause[] = [
    {
      span: { from: span.from, to: known.from },
      cause: pruned
        ? `its history is pruned before ${shortTime(horizon)}`
        : `its history begins at ${shortTime(life.from)}`,
      beforeHistory: true,
    },
    {
      span: { from: known.to, to: Math.min(span.to, now) },
      cause: `it has been silent for ${roughDuration(now - life.to)}`,
      cursor: iso(life.to),
    },
    ...flaws.map(({ at, cause }) => ({ span: { from: at, to: at + SECOND }, cause })),
  ];
  const whole = intersect(span, known);
  const flawed = new Set(flaws.map(({ project }) => project));
  const around = (project: string, of: Span) =>
    subtract(
      of,
      flaws.filter((flaw) => flaw.project === project).map(({ at }) => ({ from: at, to: at + SECOND })),
    );
  const covered = !whole
    ? []
    : [
        { span: whole, projects: flawed.size ? projects.filter((project) => !flawed.has(project)) : ("all" as const) },
        ...[...flawed].flatMap((project) =>
          around(project, whole).map((piece) => ({ span: piece, projects: [project] })),
        ),
      ];
  return { covered, causes: causes.filter((each) => intersect(each.span, span)) };
}
