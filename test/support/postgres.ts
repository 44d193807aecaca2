import { execFileSync } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import pg from "pg";
import { findProgram, freePort, startProgram } from "./programs.ts";

const DEBIAN = "/usr/lib/postgresql";
const NOBODY = { uid: 65534, gid: 65534 };

const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : [];
export const INITDB = findProgram("initdb", "postgresql", versions);
export const PASSWORD = ["not", "for", "errors"].join("-");

/** A new server on loopback. `sql` runs statements as its superuser. */
export async function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), "recovery-postgres-"));
  // PostgreSQL refuses to run as root.
  const options = { cwd: folder, ...(process.getuid?.() === 0 && NOBODY) };
  if (options.uid) chownSync(folder, options.uid, options.gid);
  writeFileSync(join(folder, "password"), PASSWORD);
  const setup = [
    "-D",
    "data",
    "-U",
    "owner",
    "--pwfile=password",
    "-A",
    "scram-sha-256",
    "-E",
    "UTF8",
    "--no-locale",
    "--no-sync",
  ];
  execFileSync(INITDB, setup, { ...options, stdio: "pipe" });
  const port = await freePort();
  const url = `postgres://owner:${PASSWORD}@127.0.0.1:${port}/postgres`;
  async function sql(text, values) {
    const client = new pg.Client(url);
    await client.connect();
    return client.query(text, values).finally(() => client.end());
  }
  const words = ["-D", "data", "-h", "127.0.0.1", "-p", String(port), "-k", "", "-F"];
  const stop = await startProgram(join(dirname(INITDB), "postgres"), words, options, () => sql("select"));
  return { url, sql, stop: () => stop().then(() => rmSync(folder, { recursive: true })) };
}
