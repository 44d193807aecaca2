import type { PostgresConfig } from "../../config/sources/postgres.ts";
import type { Source, Surroundings } from "../source.ts";

export async function openPostgres(name: string, _config: PostgresConfig, _around: Surroundings): Promise<Source> {
  return { name, claims: [], stages: [], readers: [] };
}
