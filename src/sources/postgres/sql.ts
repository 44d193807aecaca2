import pg from "pg";
import type { Span } from "../../evidence/span.ts";
import { DAY, SECOND } from "../../input/duration.ts";
import { iso } from "../../input/time.ts";
import type { Place } from "../columns/roles.ts";
import { EPOCH } from "../columns/times.ts";

const ISO_DATE = "'^[0-9]{4}-[0-9]{2}-[0-9]{2}'";

const { TIMESTAMPTZ, TIMESTAMP, DATE, INT4, INT8, FLOAT8, NUMERIC } = pg.types.builtins;

/** A role's value in SQL. A `clock` is a timestamp that has no zone. */
export type Column = { sql: string; kind: "instant" | "clock" | "epoch" | "text" };

export function tableName(table: string): string {
  return table.split(".").map(pg.escapeIdentifier).join(".");
}

export function columnOf(fields: readonly pg.FieldDef[], { column, path }: Place): Column {
  const { name = "", dataTypeID: type = 0 } = fields[column] ?? {};
  const sql = pg.escapeIdentifier(name);
  if (path.length > 0) {
    const steps = path.map((step) => pg.escapeLiteral(/^[1-9]\d*$/.test(step) ? String(Number(step) - 1) : step));
    return { sql: `(${sql}::jsonb #>> array[${steps.join(", ")}])`, kind: "text" };
  }
  if (type === TIMESTAMPTZ) return { sql, kind: "instant" };
  if (type === TIMESTAMP || type === DATE) return { sql, kind: "clock" };
  if ([INT4, INT8, FLOAT8, NUMERIC].includes(type)) return { sql, kind: "epoch" };
  return { sql: `(${sql}::text collate "C")`, kind: "text" };
}

/** A value as the column mapper reads it. An instant comes as epoch seconds, which are the quickest to read. */
export function selected({ kind }: Column, sql: string): string {
  return kind === "instant" ? `date_part('epoch', ${sql})` : `${sql}::text`;
}

/** The first and the last start. Placeholders such as 1970 and infinity are no rows of history. */
export function extentSql(table: string, started: Column): string {
  const { sql, kind } = started;
  const real = kind === "text" ? `${sql} ~ ${ISO_DATE} and ` : "";
  const ever = { from: EPOCH.least * SECOND + DAY, to: EPOCH.most * SECOND - DAY };
  const where = kind === "epoch" ? `${sql} >= ${EPOCH.least}` : `${real}${between(started, ever)}`;
  return `select ${selected(started, `min(${sql})`)}, ${selected(started, `max(${sql})`)} from ${table} where ${where}`;
}

/** At least the rows that touch a span, and those whose start the mapper must judge for itself. */
export function whereSql(started: Column, finished: Column | undefined, span: Span): string {
  if (!finished) return perhapsIn(started, span);
  const earlier = between(started, { from: 0, to: span.from });
  return `${perhapsIn(started, span)} or (${earlier} and (${perhapsIn(finished, { from: span.from, to: Infinity })}))`;
}

function perhapsIn(column: Column, span: Span): string {
  const { sql, kind } = column;
  const odd = kind === "text" ? ` or ${sql} !~ ${ISO_DATE}` : kind === "epoch" ? ` or ${sql} < ${EPOCH.least}` : "";
  return `${between(column, span)} or ${sql} is null${odd}`;
}

function between({ sql, kind }: Column, span: Span): string {
  const [from, to] = [Math.max(span.from, EPOCH.least * SECOND), Math.min(span.to, EPOCH.most * SECOND)];
  const range = (low: string | bigint, high: string | bigint) => `(${sql} >= ${low} and ${sql} < ${high})`;
  if (kind === "instant") return range(`'${iso(from)}'`, `'${iso(to + SECOND)}'`);
  // No zone is a day away from UTC, and the mapper drops what is too much.
  if (kind !== "epoch") return range(`'${iso(from - DAY).slice(0, 10)}'`, `'${iso(to + 2 * DAY).slice(0, 10)}'`);
  const [low, high] = [BigInt(Math.floor(from / SECOND)), BigInt(Math.ceil(to / SECOND))];
  return `(${EPOCH.units.map((unit) => range(low * BigInt(unit), high * BigInt(unit))).join(" or ")})`;
}
