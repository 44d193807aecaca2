import { lengthOf, type Span } from "../../evidence/span.ts";
import { LONGEST_WINDOW, type Windows, windowsOf } from "../../evidence/windows.ts";
import { DAY, formatDuration, HOUR, SECOND } from "../../input/duration.ts";
import { InputError } from "../../input/error.ts";
import { iso } from "../../input/time.ts";
import { startOf } from "../../reports/periods.ts";
import type { Flags } from "./flags.ts";

/** `spans` are closed: one, or those before and after a rollout. `flags` asks for the same ones again. */
export type Asked = { spans: Span[]; pair: Windows | null; flags: Flags; note?: string };

export function askedWindows(flags: Flags, now: number): Asked {
  return flags.at === undefined ? oneWindow(flags, now) : twoWindows(flags, flags.at, now);
}

function twoWindows({ from, to, until, align, window = DAY }: Flags, at: number, now: number): Asked {
  if (from !== undefined || to !== undefined) {
    throw new InputError(
      "--at sets two windows side by side, so it cannot go with --from or --to. Use --at with --window.",
    );
  }
  const pair = windowsOf({ at, until, align, window }, now);
  const { before, after } = pair.counted;
  if (lengthOf(after) === 0)
    throw new InputError(`The after window begins at ${iso(after.from)}, so it holds nothing yet. Ask again later.`);
  const note = pair.closed
    ? undefined
    : `The after window is open until ${iso(pair.after.to)}, so each side is only ${formatDuration(lengthOf(after))} so far.`;
  return { spans: [before, after], pair, flags: { window }, note };
}

function oneWindow({ from, to, window, until, align }: Flags, now: number): Asked {
  if (until !== undefined || align)
    throw new InputError("--until and --align describe a rollout. Give --at too, or use --from and --to.");
  if (from !== undefined && to !== undefined && window !== undefined) {
    throw new InputError("--from, --to and --window say the same thing twice. Keep two of them.");
  }
  const present = startOf(now, SECOND);
  const end = to ?? (from === undefined ? startOf(now, HOUR) : window === undefined ? present : from + window);
  const span = { from: from ?? Math.max(0, end - (window ?? DAY)), to: Math.min(end, present) };
  if (span.from >= span.to) {
    throw new InputError(
      `The window begins at ${iso(span.from)}, which is not before ${end > present ? "now" : "its end"}, ${iso(span.to)}. Check --from, --to and their time zone.`,
    );
  }
  if (lengthOf(span) > LONGEST_WINDOW) {
    throw new InputError(
      `A report covers at most ${formatDuration(LONGEST_WINDOW)}. Give a later --from, or a shorter --window.`,
    );
  }
  const note = end > present ? `${iso(end)} has not come yet, so the window ends now.` : undefined;
  return { spans: [span], pair: null, flags: { ...span, window: undefined }, note };
}
