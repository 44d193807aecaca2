import type { PrometheusConfig } from "../../config/sources/prometheus.ts";
import type { Source, Surroundings } from "../source.ts";

export async function openPrometheus(name: string, _config: PrometheusConfig, _around: Surroundings): Promise<Source> {
  return { name, claims: [], stages: [], readers: [] };
}
