import type { SourceConfig } from "../config/server.ts";
import type { Selection, Source, Surroundings } from "./source.ts";

/** Loads only the kind of source that is asked for. */
export async function openSource(
  name: string,
  config: SourceConfig,
  around: Surroundings,
  selection: Selection,
): Promise<Source> {
  switch (config.type) {
    case "detent":
      return (await import("./detent/source.ts")).openDetent(name, config, around);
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
