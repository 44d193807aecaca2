import type { History } from "../../evidence/history.ts";
import { type Item, itemKey, type Landing } from "../../evidence/rows.ts";
import type { Span } from "../../evidence/span.ts";
import { SECOND } from "../../input/duration.ts";
import type { Context } from "../context.ts";
import { readSpans, type Scope } from "./reading.ts";

/** The landings of a span, with every earlier landing of their items and of `others`, on any host. */
export async function readLandings(
  scope: Scope,
  span: Span,
  others: readonly Item[],
  context: Context,
): Promise<History["landings"]> {
  const reads = await readSpans(scope, "landings", [span]);
  if (!reads) return null;
  const items = [
    ...new Map(
      [...others, ...reads.flatMap(({ rows }) => rows)].map(({ project, item }) => [
        itemKey({ project, item }),
        { project, item },
      ]),
    ).values(),
  ];
  const earlier = items.length
    ? await readSpans(scope, "landings", [{ from: span.from - SECOND, to: span.from }], { items })
    : null;
  const attribute = await attributor(
    reads.flatMap(({ rows }) => rows),
    others,
    context,
  );
  return reads.map((read, index) => {
    const { rows = [], causes = [] } = earlier?.[index] ?? {};
    // Without its earlier landings, nothing tells which of a host's are first.
    const failure = causes.find(({ beforeHistory }) => !beforeHistory);
    const blind = failure &&
      read.covered.length > 0 && {
        covered: [],
        causes: [{ span, cause: `its earlier landings are unread: ${failure.cause}` }],
      };
    return { ...read, ...blind, rows: rows.filter(({ at }) => at < span.from).concat(read.rows.map(attribute)) };
  });
}

/** Asks GitHub who made the merges that a host only observed: those of `first` before the rest, then the latest. */
async function attributor(
  landings: readonly Landing[],
  first: readonly Item[],
  context: Context,
): Promise<(landing: Landing) => Landing> {
  const observed = landings.filter((landing) => landing.observed !== null);
  const github = observed.length ? await context.github() : null;
  if (!github) return (landing) => landing;
  const urgent = new Set(first.map(itemKey));
  observed.sort((a, b) => Number(urgent.has(itemKey(b))) - Number(urgent.has(itemKey(a))) || b.at - a.at);
  const { mergersOf } = await import("../../github/pulls.ts");
  const mergers = await mergersOf(
    github,
    observed.flatMap((landing) => landing.observed ?? []),
    await context.keep(),
  );
  return (landing) => {
    const by = landing.observed && mergers.get(`${landing.observed.repo}#${landing.observed.number}`);
    return by ? { ...landing, by } : landing;
  };
}
