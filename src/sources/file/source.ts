import type { FileConfig } from "../../config/sources/file.ts";
import type { Selection, Source, Surroundings } from "../source.ts";

export async function openFile(
  name: string,
  _config: FileConfig,
  _around: Surroundings,
  _selection: Selection,
): Promise<Source> {
  return { name, claims: [], stages: [], readers: [] };
}
