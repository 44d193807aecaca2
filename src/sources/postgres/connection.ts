import pg from "pg";
import type { PostgresConfig } from "../../config/sources/postgres.ts";
import { formatDuration, SECOND } from "../../input/duration.ts";
import { InputError, messageOf } from "../../input/error.ts";

const TIMEOUT = 30 * SECOND;

export type Ask = (text: string, values?: unknown[]) => Promise<pg.QueryArrayResult<unknown[]>>;

/** Runs `work` in one read-only transaction. What it throws names a cause, and no part of the connection string. */
export async function readOnly<T>(config: PostgresConfig, work: (ask: Ask) => Promise<T>): Promise<T> {
  const { url_env: variable, timeout = TIMEOUT } = config;
  const connectionString = process.env[variable]?.trim();
  // Given nothing, pg would connect to whatever server this machine has.
  if (!connectionString) throw new Error(`its variable ${variable} is not set`);
  const explained = (error: unknown): never => {
    throw new Error(causeOf(error, config, timeout));
  };
  let client: pg.Client;
  try {
    if (!/^postgres(?:ql)?:\/\//.test(connectionString)) throw new InputError("not an address");
    client = new pg.Client({
      connectionString,
      application_name: "recovery-evidence",
      connectionTimeoutMillis: timeout,
      // For a server that stops answering altogether, and so never enforces its own limit.
      query_timeout: timeout + 2 * SECOND,
    });
  } catch {
    throw new Error(`${variable} must look like postgres://user:password@host/database, with any sslrootcert readable`);
  }
  // The statement that is waiting gets the same error; unheard, this one would end the process.
  client.on("error", () => {});
  const ask: Ask = (text, values) => client.query({ text, values, rowMode: "array" }).catch(explained);
  try {
    await client.connect().catch(explained);
    await ask(`begin isolation level repeatable read read only; set local statement_timeout = ${Math.min(timeout, 2 ** 31 - 1)};
      set local timezone = 'UTC'; set local datestyle = 'ISO'; set local extra_float_digits = 3; set local cursor_tuple_fraction = 1`);
    return await work(ask);
  } finally {
    await client.end();
  }
}

function causeOf(error: unknown, { url_env: variable, table }: PostgresConfig, timeout: number): string {
  const code = error instanceof Error && "code" in error ? String(error.code) : "";
  const late = `it did not answer within ${formatDuration(timeout)}; index its time columns, or raise its timeout`;
  if (!(error instanceof pg.DatabaseError)) {
    if (/timeout/i.test(messageOf(error))) return late;
    if (/password/i.test(messageOf(error))) return `it asks for a password; put one in ${variable}`;
    if (/SSL/.test(messageOf(error))) return `it does not offer SSL; check sslmode in ${variable}`;
    return code ? `it could not be reached (${code})` : "it closed the connection";
  }
  if (code === "57014") return late;
  if (code.startsWith("28")) return `it refused the login; check the user and password in ${variable}`;
  if (code === "3D000") return `it has no such database; check ${variable}`;
  if (code === "42501")
    return `its user lacks a permission; grant it CONNECT, USAGE on the schema and SELECT on ${table}`;
  if (code === "42P01" || code === "3F000") return `it has no table or view ${table}; letter case counts`;
  if (code === "53300") return "it has too many connections";
  if (code.startsWith("57")) return `it is shutting down or ended the session (SQLSTATE ${code})`;
  // These classes speak of the statement. Others may name the user or the database.
  return /^(?:22|25|40|42)/.test(code) ? `${error.message} (SQLSTATE ${code})` : `it failed with SQLSTATE ${code}`;
}
