import { DAY } from "../../input/duration.ts";
import type { Keep } from "../../store/kept.ts";
import { dayOf } from "../kept/shelf.ts";

/** How far back a first push reaches, and how long the server holds what was pushed. */
export const HELD = 400 * DAY;

/** An item's first landing decides for ever whether a later one is a delivery. */
const DATED = /^pushed\/\w+\/(?!landings|merges|items)[^/]+\/(\d{4}-\d\d-\d\d)/;

export function heldFrom(now: number): number {
  return dayOf(now - HELD).from;
}

/** Drops the old days of every host, also of one that has since been renamed or removed. */
export function expirePushed(keep: Keep, now: number): void {
  const from = heldFrom(now);
  for (const key of keep.keys("pushed/")) if (Date.parse(DATED.exec(key)?.[1] ?? "") < from) keep.delete(key);
}
