import type { HubConfig } from "../../config/sources/hub.ts";
import { LANDING_STAGES } from "../../evidence/rows.ts";
import { CLAIMS } from "../../evidence/status.ts";
import { keptReader } from "../kept/remote.ts";
import type { Query, Reader, Source } from "../source.ts";
import { readAttempts } from "./attempts.ts";
import { type Hub, hubOf } from "./hub.ts";
import { readHolds, readLandings, readStays } from "./lanes.ts";
import { readLatency } from "./latency.ts";
import { readBackHub } from "./readbacks.ts";
import { readReceipts } from "./receipts.ts";

export async function openHub(name: string, config: HubConfig, around: Hub["around"]): Promise<Source> {
  const hub = hubOf(config, around);
  const from =
    <T>(read: (hub: Hub, query: Query) => T) =>
    (query: Query) =>
      read(hub, query);
  const lanes = { landings: from(readLandings), stays: from(readStays), holds: from(readHolds) };
  const reader: Reader = {
    host: "hub",
    read: {
      ...keptReader({ host: "hub", read: lanes }, hub.keeping, around).read,
      attempts: from(readAttempts),
      receipts: from(readReceipts),
      latency: from(readLatency),
    },
    readbacks: () => readBackHub(hub),
  };
  return { name, claims: CLAIMS, stages: config.stages ?? LANDING_STAGES, readers: [reader] };
}
