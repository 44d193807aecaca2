import type { SourceConfig } from "../config/server.ts";
import { withPinned } from "./kept/pinned.ts";
import type { Selection, Source, Surroundings } from "./source.ts";

export async function openSource(
  name: string,
  config: SourceConfig,
  around: Surroundings,
  selection: Selection,
): Promise<Source> {
  const source = await openKind(name, config, around, selection);
  return withPinned(source, (host) => placeOf(config, host, around, selection), around);
}

/** What decides a host's rows. Pinned rows are used only while it stays the same. */
function placeOf(config: SourceConfig, host: string, { repo }: Surroundings, { branch, job }: Selection): unknown {
  if (config.type === "detent") return config.hosts[host]?.db;
  const { repos: _repos, stages: _stages, code: _code, endpoints: _endpoints, deployments: _targets, ...own } = config;
  return [own, branch, job, config.type === "github-actions" ? repo?.toLowerCase() : null];
}

/** Loads only the kind of source that is asked for. */
async function openKind(
  name: string,
  config: SourceConfig,
  around: Surroundings,
  selection: Selection,
): Promise<Source> {
  switch (config.type) {
    case "detent": {
      const local = await (await import("./detent/source.ts")).openDetent(name, config, around);
      if (local.readers.length === Object.keys(config.hosts).length) return local;
      const pushed = await (await import("./push/reader.ts")).pushedReaders(name, config, around);
      return { ...local, readers: [...local.readers, ...pushed] };
    }
    case "detent-hub":
      return (await import("./hub/source.ts")).openHub(name, config, around);
    case "github-actions":
      return (await import("./actions/source.ts")).openActions(name, config, around, selection);
    case "file":
      return (await import("./file/source.ts")).openFile(name, config, around, selection);
    case "prometheus":
      return (await import("./prometheus/source.ts")).openPrometheus(name, config, around);
    case "postgres":
      return (await import("./postgres/source.ts")).openPostgres(name, config, around);
  }
}
