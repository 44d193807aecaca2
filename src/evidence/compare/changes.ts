import { tally } from "../group.ts";
import { countOf, listOf } from "../phrases.ts";
import type { Side } from "../results.ts";
import type { Attempt } from "../rows.ts";

type Half = { side: Side; attempts: readonly Attempt[] };

/** With more hosts than this they are throwaway runners, whose names always change. */
const MOST_NAMED_HOSTS = 20;

/** What else differs between the windows, and so could explain the figures in the fix's place. */
export function changesBetween(before: Half, after: Half): string[] {
  return [
    volume(before.side, after.side),
    ...hosts(before, after),
    builds(before, after),
    slots(before.side, after.side),
    deferrals(before.side, after.side),
    newFailures(before.side, after.side),
  ].filter((change) => change !== null);
}

/** Whether a count differs from another by half or more, and by more than chance. */
function differs(a: number, b: number): boolean {
  return Math.max(a, b) >= 1.5 * Math.min(a, b) && Math.abs(a - b) > 2 * Math.sqrt(a + b);
}

function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}

function volume({ attempts: was }: Side, { attempts: now }: Side): string | null {
  if (was > 0 && now === 0) return `nothing ran after the rollout, against ${countOf(was, "attempt")} before`;
  return differs(was, now) ? `volume ${now > was ? "rose" : "fell"} from ${was} to ${countOf(now, "attempt")}` : null;
}

function hosts(before: Half, after: Half): string[] {
  const [was, now] = [before, after].map(({ attempts }) =>
    tally(
      attempts,
      ({ host }) => host,
      ({ count }) => count,
    ),
  ) as [Map<string, number>, Map<string, number>];
  const names = [...new Set([...was.keys(), ...now.keys()])];
  if (!was.size || !now.size || names.length > MOST_NAMED_HOSTS) return [];
  const [m, n] = [before.side.attempts, after.side.attempts];
  return names.flatMap((host) => {
    const [a, b] = [(was.get(host) ?? 0) / m, (now.get(host) ?? 0) / n];
    const pooled = (a * m + b * n) / (m + n);
    if (Math.abs(a - b) <= 2 * Math.sqrt(pooled * (1 - pooled) * (1 / m + 1 / n))) return [];
    if (b === 0) return [`it lost ${host}, which ran ${percent(a)} of its attempts before`];
    if (a === 0) return [`it gained ${host}, which ran ${percent(b)} of its attempts after`];
    return b - a >= 0.2 && was.size === now.size
      ? [`work moved to ${host}, from ${percent(a)} of attempts to ${percent(b)}`]
      : [];
  });
}

function builds(before: Half, after: Half): string | null {
  const [was = "", now = ""] = [before, after].map(({ attempts }) =>
    listOf([...tally(attempts, ({ build }) => build?.version ?? null).keys()].sort()),
  );
  return was && now && was !== now ? `the build went from ${was} to ${now}` : null;
}

function slots(before: Side, after: Side): string | null {
  if (!before.concurrency || !after.concurrency || !before.delivered || !after.delivered) return null;
  const [was, now] = [before.concurrency.p90, after.concurrency.p90];
  if (now <= was || now < 1.3 * was || after.delivered.autonomous > before.delivered.autonomous) return null;
  return `more slots, no more landings: p90 concurrency rose from ${was} to ${now}, and autonomous deliveries went from ${before.delivered.autonomous} to ${after.delivered.autonomous}`;
}

function deferrals(before: Side, after: Side): string | null {
  const [was, now] = [before.other + before.active, after.other + after.active];
  const expected = (was * after.attempts) / Math.max(1, before.attempts);
  return now > expected && differs(expected, now)
    ? `attempts that were deferred, cancelled or never ended rose from ${was} to ${now}`
    : null;
}

function newFailures(before: Side, after: Side): string | null {
  const fresh = Object.entries(after.failure_classes).filter(
    ([name, count]) => count >= 5 && !Object.hasOwn(before.failure_classes, name),
  );
  return fresh.length ? `new after the rollout: ${listOf(fresh.map(([name, count]) => `${name} (${count})`))}` : null;
}
