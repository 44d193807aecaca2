import type { PrometheusConfig } from "../../config/sources/prometheus.ts";
import type { ClaimName } from "../../evidence/status.ts";
import type { Query, Reader, Source, Surroundings } from "../source.ts";
import { readAttempts } from "./attempts.ts";
import { readBuilds } from "./readbacks.ts";

export async function openPrometheus(name: string, config: PrometheusConfig, around: Surroundings): Promise<Source> {
  const { build_info: buildInfo, class_label: classLabel } = config;
  // A project that one span has and the next lacks has fallen silent, which is a gap.
  const known = new Set<string>();
  const attempts = async (query: Query) => {
    const read = await readAttempts(name, config, query, around);
    if (read.serves === "all") return read;
    for (const project of read.serves) known.add(project);
    return { ...read, serves: [...known] };
  };
  const reader: Reader = { host: name, read: { attempts } };
  if (buildInfo) reader.readbacks = () => readBuilds(name, config, buildInfo, around.now);
  const claims: ClaimName[] = ["healthy"];
  if (classLabel) claims.unshift("failure_gone");
  if (buildInfo) claims.unshift("installed");
  return { name, claims, stages: [], readers: [reader] };
}
