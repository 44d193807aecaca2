import { type HostRead, unread } from "../evidence/read.ts";
import { InputError, messageOf } from "../input/error.ts";
import type { DatasetName, Datasets, Query, Reader, Source } from "./source.ts";

/** One dataset from every host; null when no host has it. A host that fails is a gap, but bad input stays an error. */
export async function readAll<D extends DatasetName>(
  source: Source,
  dataset: D,
  query: Query,
): Promise<HostRead<Datasets[D]>[] | null> {
  if (!source.readers.some((reader) => reader.read[dataset])) return null;
  return Promise.all(
    source.readers.map(async (reader) => ({ ...(await readOne(reader, dataset, query)), host: reader.host })),
  );
}

async function readOne<D extends DatasetName>(reader: Reader, dataset: D, query: Query) {
  const read: Reader["read"][D] = reader.read[dataset];
  try {
    return (await read?.(query)) ?? unread<Datasets[D]>(query.span, `it does not supply ${dataset}`);
  } catch (error) {
    if (error instanceof InputError) throw error;
    return unread<Datasets[D]>(query.span, messageOf(error));
  }
}
