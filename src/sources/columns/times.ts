import type { Span } from "../../evidence/span.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../input/duration.ts";
import { readStamp, UTC, type Zone } from "../../input/time.ts";
import { type DateOrder, respell } from "./respell.ts";

/** Epoch seconds from 1973 to 2286. Each finer unit's range is a thousand times the last, so none overlap. */
export const EPOCH = { least: 1e8, most: 1e10, units: [1, 1e3, 1e6, 1e9] };
/** A spreadsheet's count of days, from 1990 to 2099; 25569 is 1970. */
const SERIAL = { least: 32874, most: 73050, epoch: 25569 };
/** Half a microsecond: a fraction of a second is not exact in binary. */
const ROUNDING = 0.0005;
const LONGEST = 80;
const USUAL = /^\d{4}-\d\d-\d\d[T ](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{3,})?(?:Z|[+-](?:0\d|1[0-4]):[0-5]\d)?$/;
/** Every zone changes its clocks on a quarter of an hour. */
const QUARTER = 15 * MINUTE;

/** Loads the zone rules only when a zone is named. */
export async function zoneOf(name: string | undefined): Promise<Zone> {
  return name === undefined ? UTC : (await import("../../input/zone.ts")).namedZone(name);
}

/** Reads a table's times, and remembers what it had to assume. */
export class Times {
  /** Whether any time named no zone. */
  zoneless = false;
  /** A date that shows each order, and one that could be read either way. */
  readonly orders: Partial<Record<DateOrder | "assumed", string>> = {};
  /** Where rows fall in an hour that the zone skips or repeats. */
  readonly unsure: Span[] = [];
  readonly zone: Zone;
  readonly #order: DateOrder;
  readonly #days = new Map<number, number>();
  readonly #offsets = new Map<number, number>();

  constructor(zone: Zone, order: DateOrder = "dmy") {
    this.zone = { ...zone, toInstant: (clock) => clock + this.#offsetAt(clock, zone) };
    this.#order = order;
  }

  /** Null for what is no time. */
  read(value: unknown): number | null {
    if (typeof value === "number") return this.#counted(value);
    if (typeof value !== "string" || value.length > LONGEST) return null;
    const text = value.trim();
    if (USUAL.test(text)) return this.#usual(text);
    return readStamp(text, this.zone) ?? this.#counted(numberIn(text)) ?? this.#respelled(text);
  }

  /** Reading the date once for each day, and the rest by its places, takes a fifth of the time. */
  #usual(text: string): number | null {
    const two = (at: number) => text.charCodeAt(at) * 10 + text.charCodeAt(at + 1) - 528;
    const date = two(0) * 1e6 + two(2) * 1e4 + two(5) * 100 + two(8);
    const day = this.#days.get(date) ?? readStamp(text.slice(0, 10));
    if (day === null) return null;
    this.#days.set(date, day);
    const clock = day + two(11) * HOUR + two(14) * MINUTE + two(17) * SECOND;
    const exact = text[19] === "." ? clock + two(20) * 10 + text.charCodeAt(22) - 48 : clock;
    if (text.endsWith("Z")) return exact;
    const sign = text[text.length - 6];
    if (sign !== "+" && sign !== "-") return this.zone.toInstant(exact);
    return exact + (sign === "+" ? -1 : 1) * (two(text.length - 5) * HOUR + two(text.length - 2) * MINUTE);
  }

  #counted(count: number): number | null {
    for (const unit of EPOCH.units) {
      if (count >= EPOCH.least * unit && count < EPOCH.most * unit)
        return Math.floor(count * (SECOND / unit) + ROUNDING);
    }
    if (!(count >= SERIAL.least && count < SERIAL.most)) return null;
    return this.zone.toInstant(Math.round(((count - SERIAL.epoch) * DAY) / SECOND) * SECOND);
  }

  #respelled(text: string): number | null {
    const found = respell(text, this.#order);
    const instant = found && readStamp(found.stamp, this.zone);
    if (instant !== null && found?.order) this.orders[found.order] ??= text;
    return instant;
  }

  /** Asking the zone's rules costs as much as reading fifty rows, so it is done once per quarter of an hour. */
  #offsetAt(clock: number, zone: Zone): number {
    this.zoneless = true;
    const quarter = Math.floor(clock / QUARTER) * QUARTER;
    let offset = this.#offsets.get(quarter);
    if (offset !== undefined) return offset;
    try {
      offset = zone.toInstant(quarter) - quarter;
    } catch {
      const near = [quarter - 3 * HOUR, quarter + 3 * HOUR].map((each) => zone.toInstant(each) - each);
      offset = Math.min(...near);
      this.unsure.push({ from: quarter + offset, to: quarter + Math.max(...near) + QUARTER });
    }
    this.#offsets.set(quarter, offset);
    return offset;
  }
}

/** A count of days or seconds, with a decimal comma or with its thousands grouped. `1.75E+09` has lost its digits. */
function numberIn(text: string): number {
  if (/^\d+(?:[.,]\d+)?$|^\d[.,]\d{9,}e\+?\d+$/i.test(text)) return Number(text.replace(",", "."));
  return /^\d{1,3}(?:[,.'\s]\d{3}){3,}$/.test(text) ? Number(text.replace(/\D/g, "")) : Number.NaN;
}
