import type { Context } from "../../commands/context.ts";
import { readDeployment } from "../../commands/evidence/fix.ts";
import type { SourceConfig } from "../../config/server.ts";
import { FRESH, targetOf } from "../../evidence/builds.ts";
import { coverageOf } from "../../evidence/coverage.ts";
import { attemptsIn } from "../../evidence/history.ts";
import { countOf } from "../../evidence/phrases.ts";
import type { HostRead } from "../../evidence/read.ts";
import type { Attempt } from "../../evidence/rows.ts";
import type { Span } from "../../evidence/span.ts";
import { remedyFor } from "../../evidence/verify/installed.ts";
import { DAY, roughDuration } from "../../input/duration.ts";
import { shortTime } from "../../input/time.ts";
import { openSource } from "../../sources/open.ts";
import { readAll } from "../../sources/read.ts";
import { type Check, ok, problem, warning } from "./check.ts";

/** Reads a source's last day and its readbacks, as a command would. */
export async function checkSource(name: string, config: SourceConfig, context: Context): Promise<Check[]> {
  const { now } = context;
  const source = await openSource(name, config, context, {});
  const { fix, readbacks } = await readDeployment({}, source, context);
  const reads = (await readAll(source, "attempts", { span: { from: now - DAY, to: now } })) ?? [];
  return [
    ...(config.repos.length
      ? []
      : [warning(name, "it lists no repository, so no comment can use it", "Name them under its repos.")]),
    ...reads.map((read) => history(`${name}, ${read.host}`, read, { from: now - DAY, to: now - FRESH }, now)),
    ...(readbacks ?? []).map((readback) => {
      const { name: target, state, reason } = targetOf(readback, fix, new Map(), now);
      const subject = `${name}, build of ${target}`;
      return state === "running"
        ? ok(subject, reason)
        : warning(subject, `${state}: ${reason}`, `${remedyFor(target, state)}.`);
    }),
  ];
}

function history(subject: string, read: HostRead<Attempt>, day: Span, now: number): Check {
  const { status, gaps } = coverageOf([read], [day]);
  const gap = gaps.at(-1);
  if (gap && status === "unavailable") {
    return problem(
      subject,
      `none of the last day can be read: ${gap.cause}`,
      "Correct its entry in the configuration, or bring the host back.",
    );
  }
  if (gap) {
    const span = `${shortTime(Date.parse(gap.from))} to ${shortTime(Date.parse(gap.to))}`;
    return warning(
      subject,
      `a gap from ${span}: ${gap.cause}`,
      "Nothing is verified across a gap. Bring its history up to date; see docs/sources.md.",
    );
  }
  const latest = read.rows.reduce((last, { started }) => Math.max(last, started), 0);
  if (!latest)
    return warning(
      subject,
      "it can be read, but nothing ran in the last day",
      "If work did run, check that the configuration names the right history.",
    );
  return ok(
    subject,
    `${countOf(attemptsIn(read.rows), "attempt")} in the last day, the latest ${roughDuration(now - latest)} ago`,
  );
}
