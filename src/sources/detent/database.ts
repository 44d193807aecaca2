import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";
import type Sqlite from "better-sqlite3";
import { SECOND } from "../../input/duration.ts";
import { messageOf } from "../../input/error.ts";
import { iso } from "../../input/time.ts";

// Importing a CommonJS package makes Node load a parser to find its exports, which requiring it does not.
const Connection: typeof Sqlite = createRequire(import.meta.url)("better-sqlite3");

const BUSY_TIMEOUT = 2000;

export type Parameters = Record<string, string | number | null>;

/** One consistent, read-only view of a host's history. Its tables and columns differ by Detent's version. */
export type Database = {
  /** Rows as arrays, in the order of the selected columns. */
  rows: <Row extends unknown[]>(sql: string, parameters?: Parameters) => Row[];
  /** The same in any order, for thousands of rows: one JSON text crosses into JavaScript faster than their values do. */
  bulk: <Row extends unknown[]>(columns: string, from: string, parameters?: Parameters) => Row[];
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
    const connection = new Connection(path, { readonly: true, fileMustExist: true, timeout: BUSY_TIMEOUT });
    setImmediate(() => {
      open = undefined;
      connection.close();
    });
    connection.exec("begin");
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
      if (!(error instanceof Connection.SqliteError)) throw error;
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
    bulk: (columns, from, parameters = {}) =>
      JSON.parse(
        (prepared(`select json_group_array(json_array(${columns})) from ${from}`).get(parameters) as [string])[0],
      ),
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
