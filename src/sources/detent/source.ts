import type { DetentConfig, DetentHost } from "../../config/sources/detent.ts";
import { LANDING_STAGES } from "../../evidence/rows.ts";
import { CLAIMS } from "../../evidence/status.ts";
import type { Reader, Source, Surroundings } from "../source.ts";
import { selectAttempts } from "./attempts.ts";
import { diagnosisReads } from "./diagnosis/reads.ts";
import { openHistory } from "./history.ts";
import { selectLandings } from "./landings.ts";
import { selectHolds, selectSignals, selectStays } from "./lanes.ts";
import { readBack } from "./readback.ts";
import { selectReceipts } from "./receipts.ts";

type Around = Pick<Surroundings, "now" | "replay" | "progress">;

/** The hosts whose database is on this disk. */
export async function openDetent(name: string, config: DetentConfig, around: Around): Promise<Source> {
  return {
    name,
    claims: CLAIMS,
    stages: config.stages ?? LANDING_STAGES,
    readers: Object.entries(config.hosts).flatMap(([host, { db, ...rest }]) =>
      db ? [hostReader(host, { ...rest, db }, around)] : [],
    ),
  };
}

export function hostReader(host: string, config: DetentHost & { db: string }, around: Around): Reader {
  const history = openHistory(host, config, around);
  return {
    host,
    read: {
      attempts: history.dataset(selectAttempts),
      landings: history.dataset(selectLandings),
      receipts: history.dataset(selectReceipts),
      stays: history.dataset(selectStays),
      holds: history.dataset(selectHolds),
      signals: history.dataset(selectSignals),
      ...diagnosisReads(history, config, around.replay ? around.now : undefined),
    },
    readbacks: async () => [await readBack(host, config, history, around)],
  };
}
