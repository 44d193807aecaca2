import { existsSync } from "node:fs";
import { basename } from "node:path";
import { unread } from "../../evidence/read.ts";
import { InputError } from "../../input/error.ts";
import { pickName } from "../../input/suggest.ts";
import type { InputName, Report } from "../../reports/report.ts";
import { LOG_OF, logReads } from "../../sources/logs/reads.ts";
import type { Reader, Source } from "../../sources/source.ts";
import type { Context } from "../context.ts";
import type { Flags } from "./flags.ts";

function logOf(dataset: InputName) {
  return dataset in LOG_OF ? LOG_OF[dataset as keyof typeof LOG_OF] : undefined;
}

/** The hosts that a report reads, with any log that the terminal named in place of the configured one. */
export async function sourceFor(
  name: string,
  report: Report,
  flags: Flags,
  context: Context,
): Promise<{ source: Source; report: Report }> {
  const logs = typedLog(name, report, flags, context.replay ? context.now : undefined);
  if (flags.log && logs && !flags.source && !flags.host) {
    // Read alone, a log that only adds to a report is all that it has.
    const all = [...report.datasets, ...(report.optional ?? [])];
    return {
      source: { name: flags.log, claims: [], stages: [], readers: [{ host: basename(flags.log), read: logs }] },
      report: { ...report, datasets: all.filter(logOf), optional: all.filter((dataset) => !logOf(dataset)) },
    };
  }
  const source = await context.source(flags.source, { branch: flags.branch, job: flags.job });
  const names = source.readers.map(({ host }) => host);
  const wanted = flags.host?.map((host) => pickName("host", host, names)) ?? names;
  if (logs && wanted.length > 1) throw new InputError(`Say whose log that is with one --host: ${names.join(", ")}.`);
  const readers = source.readers
    .filter(({ host }) => wanted.includes(host))
    .map((reader) => ({ ...reader, read: { ...reader.read, ...logs } }));
  for (const dataset of report.datasets) {
    const log = logOf(dataset);
    if (!readers.some(({ read }) => read[dataset])) throw lacking(name, source.name, dataset, context);
    const cause = `no logs.${log} is configured for it`;
    for (const { read } of log ? readers : []) read[dataset] ??= async ({ span }) => unread<never>(span, cause);
  }
  return { source: { ...source, readers }, report };
}

function typedLog(
  name: string,
  report: Report,
  { log, hostname, "worker-host": worker_host }: Flags,
  replayed: number | undefined,
): Reader["read"] | null {
  if (log === undefined) {
    if (hostname === undefined && worker_host === undefined) return null;
    throw new InputError(
      "--hostname and --worker-host go with --log. For a configured log, say them under the host's logs.",
    );
  }
  const kind = [...report.datasets, ...(report.optional ?? [])].map(logOf).find(Boolean);
  if (!kind)
    throw new InputError(`The ${name} report reads no log. Leave out --log, and give its history with --source.`);
  if (!existsSync(log)) throw new InputError(`There is no file or folder ${log}. Check the path after --log.`);
  return logReads({ [kind]: log, hostname, worker_host }, replayed);
}

function lacking(name: string, source: string, dataset: InputName, { place }: Context): InputError {
  const log = logOf(dataset);
  const remedy = log
    ? `${place === "terminal" ? "Give --log PATH, or set" : "Whoever runs the server can set"} logs.${log} for a host`
    : `Choose a source of type ${dataset === "latency" ? "detent-hub" : "detent"} with --source`;
  return new InputError(`The source ${source} has nothing for the ${name} report to read. ${remedy}.`);
}
