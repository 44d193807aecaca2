import type { HubConfig } from "../../config/sources/hub.ts";
import type { Source, Surroundings } from "../source.ts";

export async function openHub(name: string, _config: HubConfig, _around: Surroundings): Promise<Source> {
  return { name, claims: [], stages: [], readers: [] };
}
