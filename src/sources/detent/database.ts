import { existsSync } from "node:fs";
import { basename } from "node:path";
import type Sqlite from "better-sqlite3";
import { SECOND } from "../../input/duration.ts";
import { messageOf } from "../../input/error.ts";
import { iso } from "../../input/time.ts";
import { readInParts } from "../second-thread.ts";
import { connectTo, SqliteError } from "./connection.ts";

const BUSY_TIMEOUT = 2000;

/** A shorter run is read before a second thread has started. */
const LONG_RUN = 25_000;
const PARTS = 24;

export type Parameters = Record<string, string | number | null>;

export type Columns<Row extends unknown[]> = { [Index in keyof Row]: Row[Index][] };

/** A read-only view of a host's history. Its tables and columns differ by Detent's version. */
export type Database = {
  /** Rows as arrays, in the order of the selected columns. */
  rows: <Row extends unknown[]>(sql: string, parameters?: Parameters) => Row[];
  /**
   * The same by column and in any order, for thousands of rows: JSON texts cross into JavaScript faster than values do.
   * If `from` holds a long `inRun`, a second thread reads part of it, from a snapshot of its own.
   */
  columns: <Row extends unknown[]>(columns: readonly string[], from: string, parameters?: Parameters) => Columns<Row>;
  /** The first column of the first row; null without one. */
  value: <T>(sql: string, parameters?: Parameters) => T | null;
  has: (table: string, ...columns: string[]) => boolean;
  /** Throws, naming what this Detent lacks. */
  need: (table: string, ...columns: string[]) => void;
  /** For a select list: the column, or NULL where this Detent lacks it. */
  optional: (table: string, column: string, alias?: string) => string;
};

export type Visit = <T>(work: (database: Database) => T) => T;

/**
 * Visits that follow each other without a pause share one read transaction, and so one snapshot and one page cache.
 * It ends with the turn of the event loop, so that Detent can checkpoint. What a visit throws names the file and the remedy.
 */
export function visitorOf(path: string): Visit {
  const name = basename(path);
  let open: Database | undefined;
  function connect(): Database {
    if (!existsSync(path)) throw new Error(`its database ${name} does not exist; check the host's db path`);
    const connection = connectTo(path, BUSY_TIMEOUT);
    setImmediate(() => {
      open = undefined;
      connection.close();
    });
    return describe(connection, name);
  }
  // A locked database would otherwise be waited for once for each dataset.
  let locked: Error | undefined;
  return (work) => {
    if (locked) throw locked;
    try {
      open ??= connect();
      return work(open);
    } catch (error) {
      if (!(error instanceof SqliteError)) throw error;
      const explained = new Error(`its database ${name} ${advice(error)}`);
      if (/BUSY/.test(error.code)) locked = explained;
      throw explained;
    }
  };
}

function advice(error: { code: string }): string {
  if (/BUSY|LOCKED/.test(error.code)) return "is locked by another program; ask again when that ends";
  if (/NOTADB|CORRUPT/.test(error.code)) return "is corrupt, or is not SQLite; check the path, or restore it";
  if (/CANTOPEN|READONLY|PERM/.test(error.code))
    return "cannot be opened; this user needs to read it, and its -wal and -shm files";
  return `could not be read: ${messageOf(error)}`;
}

function describe(connection: Sqlite.Database, name: string): Database {
  const statements = new Map<string, Sqlite.Statement>();
  const prepared = (sql: string) => {
    const statement = statements.get(sql) ?? connection.prepare(sql).raw();
    statements.set(sql, statement);
    return statement;
  };
  const tables = new Map<string, Set<string>>();
  const columnsOf = (table: string) => {
    const columns =
      tables.get(table) ?? new Set(prepared("select name from pragma_table_info(?)").all(table).flat() as string[]);
    tables.set(table, columns);
    return columns;
  };
  return {
    rows: <Row>(sql: string, parameters = {}) => prepared(sql).all(parameters) as Row[],
    columns<Row extends unknown[]>(columns: readonly string[], from: string, parameters: Parameters = {}) {
      const sql = `select ${columns.map((column) => `json_group_array(${column})`).join(", ")} from ${from}`;
      const read = (part: object) => prepared(sql).get(part) as string[];
      const take = (texts: string[]) => texts.map((text) => JSON.parse(text)) as Columns<Row>;
      const parts = from.includes(":runFrom") && partsOf(parameters);
      return parts
        ? joined([...readInParts({ path: connection.name, sql, parts }, read, take)])
        : take(read(parameters));
    },
    value: <T>(sql: string, parameters = {}) => (prepared(sql).get(parameters) as T[] | undefined)?.[0] ?? null,
    has: (table, ...columns) => columnsOf(table).size > 0 && columns.every((column) => columnsOf(table).has(column)),
    need(table, ...columns) {
      const missing = columns.find((column) => !columnsOf(table).has(column));
      const lack = columnsOf(table).size === 0 ? `table ${table}` : missing && `column ${table}.${missing}`;
      if (lack) throw new Error(`its database ${name} has no ${lack}; it is from an older Detent, or not Detent's`);
    },
    optional: (table, column, alias) =>
      columnsOf(table).has(column) ? (alias ? `${alias}.${column}` : column) : "null",
  };
}

/** SQL for the rows whose id, or other indexed number, lies from `:runFrom` up to `:runTo`. */
export function inRun(column = "id"): string {
  return `${column} >= :runFrom and ${column} < :runTo`;
}

function partsOf(parameters: Parameters): Parameters[] | null {
  const [low, high] = [Number(parameters.runFrom), Number(parameters.runTo)];
  const edge = (part: number) => low + Math.floor(((high - low) * part) / PARTS);
  return high - low < LONG_RUN
    ? null
    : Array.from({ length: PARTS }, (_, part) => ({ ...parameters, runFrom: edge(part), runTo: edge(part + 1) }));
}

/** The columns of several reads, end to end. */
export function joined<Row extends unknown[]>([first = [], ...later]: unknown[][][]): Columns<Row> {
  const others = later.filter(([column]) => column?.length);
  const join = (column: unknown[], index: number) => column.concat(...others.map((other) => other[index]));
  return (others.length ? first.map(join) : first) as Columns<Row>;
}

export function rowsOf<Row extends unknown[]>(columns: Columns<Row>): Row[] {
  return (columns[0] ?? []).map((_, index) => columns.map((column) => column[index]) as Row);
}

/** An instant as Detent stores it: whole seconds, so that text order is time order. Rounding up keeps a span half-open. */
export function stamp(instant: number): string {
  return iso(Math.ceil(instant / SECOND) * SECOND);
}

/** SQL for a stored time in milliseconds; NULL if it is absent or unreadable. */
export function millis(column: string): string {
  return `unixepoch(${column}) * 1000`;
}

/** SQL for a value in a JSON column; NULL, not an error, where the JSON is damaged. */
export function inJson(column: string, path: string): string {
  return `case when json_valid(${column}) then ${column} ->> '$.${path}' end`;
}

/** SQL for an item's name, which is the same on every host. */
export function itemName(database: Database, table: string, alias?: string): string {
  const names = ["identifier", "issue_id", "issue_url"].map(
    (column) => `nullif(trim(${database.optional(table, column, alias)}), '')`,
  );
  return `coalesce(${names.join(", ")})`;
}
