import { type Item, itemKey } from "../../evidence/rows.ts";
import { dayOf, keyOf, prefixOf } from "../kept/shelf.ts";
import type { DatasetName } from "../source.ts";

/** The source and host that a token names. */
export type Sender = { source: string; host: string };

export function standingKey({ source, host }: Sender): string {
  return prefixOf("pushed", [source, host], "standing");
}

/** Under it, each day's key holds that day's reads, the newest first. */
export function readsPrefix({ source, host }: Sender, dataset: DatasetName): string {
  return prefixOf("pushed", [source, host], dataset);
}

/** Under it, each page's digest holds its rows. Pages keep a busy day from becoming one large write. */
export function pagesPrefix({ source, host }: Sender, dataset: DatasetName, day: number): string {
  return `${keyOf(prefixOf("pushed", [source, host], `${dataset}+pages`), dayOf(day))}/`;
}

/** It holds the days on which an item has a row in a dataset that is asked by item. */
export function itemDaysKeys({ source, host }: Sender): (item: Item) => string {
  const prefix = prefixOf("pushed", [source, host], "items");
  return (item) => prefix + itemKey(item);
}
