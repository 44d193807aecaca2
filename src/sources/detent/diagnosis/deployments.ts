import { inSpan, type ReportDatasets, UNFINISHED } from "../../../reports/datasets.ts";
import { generationsOf } from "../generations.ts";
import type { Reading } from "../history.ts";

/** A restart on the same version is no deployment. */
export function selectDeployments({ database, span }: Reading): ReportDatasets["deployments"][] {
  return generationsOf(database)
    .filter(({ build }, index, all) => build.version !== all[index - 1]?.build.version)
    .map(({ build, started }, index, all) => ({
      project: null,
      at: started,
      until: all[index + 1]?.started ?? UNFINISHED,
      version: build.version,
    }))
    .filter((row) => inSpan(row, span));
}
