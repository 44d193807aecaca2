import type { DetentConfig } from "../../config/sources/detent.ts";
import type { Source, Surroundings } from "../source.ts";

export async function openDetent(name: string, _config: DetentConfig, _around: Surroundings): Promise<Source> {
  return { name, claims: [], stages: [], readers: [] };
}
