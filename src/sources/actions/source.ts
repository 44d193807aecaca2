import type { ActionsConfig } from "../../config/sources/actions.ts";
import type { Selection, Source, Surroundings } from "../source.ts";

export async function openActions(
  name: string,
  _config: ActionsConfig,
  _around: Surroundings,
  _selection: Selection,
): Promise<Source> {
  return { name, claims: [], stages: [], readers: [] };
}
