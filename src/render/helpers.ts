import type { HelperOptions } from "handlebars";
import { countOf, listOf } from "../evidence/phrases.ts";
import type { Status } from "../evidence/status.ts";
import { roughDuration, SECOND } from "../input/duration.ts";
import { shortTime } from "../input/time.ts";
import { alike } from "./alike.ts";
import { type Chart, mermaidChart } from "./chart.ts";
import { escapeBlock, escapeCode, escapeText, type Medium } from "./escape.ts";
import { chartOf, paired } from "./sides.ts";
import { svgChart } from "./svg-chart.ts";

/** How many rows a list may show: those under `some` are cut first, those under `most` only when that is not enough. */
export type Room = { some: number; most: number };

/** Text that is already safe to post. */
class Markup {
  readonly text: string;
  constructor(text: string) {
    this.text = text;
  }
}

const ICONS: Record<Status, string> = {
  verified: "✅",
  pending: "⏳",
  refuted: "❌",
  unknown: "❔",
  not_checked: "➖",
};

const CHARTS: Record<Medium, (chart: Chart) => string> = { comment: mermaidChart, page: svgChart, terminal: () => "" };

type Helper = (...args: never[]) => unknown;

/** Handlebars passes its options last; these helpers want the place and the room from it, first. */
function placed<A extends unknown[]>(helper: (frame: { place: Medium; room: Room }, ...args: A) => unknown): Helper {
  return (...args: unknown[]) => helper((args.pop() as HelperOptions).data, ...(args as A));
}

function markup(value: unknown, place: Medium): string {
  return value instanceof Markup ? value.text : escapeText(String(value ?? ""), place);
}

function cut(list: readonly unknown[], room: number, what: string): Markup {
  return new Markup(list.length > room ? `\n${list.length - room} more ${what} did not fit in one comment.\n` : "");
}

export const HELPERS: Record<string, Helper> = {
  escape: placed(({ place }, value: unknown) => markup(value, place)),
  code: placed(({ place }, text: unknown) => new Markup(escapeCode(String(text ?? ""), place))),
  codes: placed(({ place }, list: string[]) => new Markup(list.map((text) => escapeCode(text, place)).join(", "))),
  block: placed(({ place }, text: string) => new Markup(escapeBlock(text, place))),
  mention: placed(({ place }, login: string) =>
    /^[\w-]+$/.test(login) ? new Markup(`@${login}`) : markup(login, place),
  ),
  chart: placed(({ place }, chart: Chart | null) => new Markup(chart ? CHARTS[place](chart) : "")),
  chartOf,
  paired,
  alike: (rows: Record<string, unknown>[], ...keys: string[]) => alike(rows, keys.slice(0, -1)),
  issue: (number: number) => new Markup(`#${Math.trunc(number)}`),

  some: placed(({ room }, list: unknown[]) => list.slice(0, room.some)),
  most: placed(({ room }, list: unknown[]) => list.slice(0, room.most)),
  cutSome: placed(({ room }, list: unknown[], what: string) => cut(list, room.some, what)),
  cutMost: placed(({ room }, list: unknown[], what: string) => cut(list, room.most, what)),
  inComment: placed(({ place }) => place === "comment"),

  time: (text: string | number | null) => (text === null ? "never" : shortTime(new Date(text).getTime())),
  seconds: (length: number | null) => (length === null ? "unknown" : roughDuration(length * SECOND)),
  number: (value: number | null) => value?.toLocaleString("en-US", { maximumFractionDigits: 4 }) ?? "unknown",
  plural: (count: number, noun: string) => countOf(count, noun),
  short: (commit: string | null) => commit?.slice(0, 7) ?? "",
  words: (name: string) => name.replaceAll("_", " "),
  icon: (status: Status) => ICONS[status],
  list: (names: string[]) => listOf(names, 50),
  join: (list: string[] | string) => [list].flat().join(", "),

  anyWith: (list: Record<string, unknown[]>[], key: string) => list.some((each) => each[key]?.length),
  atMost: (count: number, most: number) => count <= most,
  eq: (a: unknown, b: unknown) => a === b,
  // `{{#if 0}}` is false, and zero is evidence.
  known: (value: unknown) => value !== null && value !== undefined,
  or: (...values: unknown[]) => values.slice(0, -1).find((value) => (Array.isArray(value) ? value.length : value)),
};
