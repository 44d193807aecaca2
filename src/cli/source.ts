import { closeSync, openSync, readSync, statSync } from "node:fs";
import { basename, extname } from "node:path";
import { openChosen } from "../commands/choose-source.ts";
import type { Context } from "../commands/context.ts";
import { type SourceConfig, sourcesFor } from "../config/server.ts";
import { detentSource } from "../config/sources/detent.ts";
import { fileSource } from "../config/sources/file.ts";
import { InputError } from "../input/error.ts";
import { iso } from "../input/time.ts";
import { openSource } from "../sources/open.ts";
import type { Selection, Source } from "../sources/source.ts";
import type { TerminalFlags } from "./session.ts";

const FILE_FLAGS = ["column", "succeeded", "failed", "other", "date-order", "complete-to"] as const;

/** Opens `--source`, which here, and only here, may be a path. */
export async function openTyped(
  typed: string | undefined,
  selection: Selection,
  flags: TerminalFlags,
  context: Context,
): Promise<Source> {
  const config =
    typed === undefined || sourcesFor(context.config, null).includes(typed) ? null : configOfPath(typed, flags);
  const stray = FILE_FLAGS.find((name) => flags[name] !== undefined);
  if (stray && config?.type !== "file") {
    throw new InputError(
      `--${stray} describes a file that --source names by its path. For a configured source, say it in the configuration.`,
    );
  }
  return typed && config ? openSource(typed, config, context, selection) : openChosen(typed, selection, context);
}

function configOfPath(path: string, flags: TerminalFlags): SourceConfig | null {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found && !/[/\\]|\.\w+$/.test(path)) return null;
  if (!found?.isFile()) {
    throw new InputError(
      `${found ? `${path} is not a file` : `There is no file ${path}`}. Give --source a Detent database, an export, or a configured name.`,
    );
  }
  if (/^\.(db|sqlite3?)$/i.test(extname(path)) || isSqlite(path)) {
    return detentSource.parse({ type: "detent", hosts: { [basename(path, extname(path))]: { db: path } } });
  }
  const { column = [], succeeded, failed, other, zone, "complete-to": completeTo } = flags;
  return fileSource.parse({
    type: "file",
    path,
    columns: Object.fromEntries(column.map((pair) => pair.split(/=(.*)/s, 2))),
    ...{ succeeded, failed, other, zone },
    date_order: flags["date-order"],
    complete_to: completeTo === undefined ? undefined : iso(completeTo),
  });
}

function isSqlite(path: string): boolean {
  const start = Buffer.alloc(15);
  const file = openSync(path, "r");
  readSync(file, start);
  closeSync(file);
  return start.toString("latin1") === "SQLite format 3";
}
