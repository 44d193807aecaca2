import { readDeployment } from "../../commands/evidence/fix.ts";
import type { Environment } from "../../config/environment.ts";
import type { SourceConfig } from "../../config/server.ts";
import type { DetentConfig } from "../../config/sources/detent.ts";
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
import type { TerminalContext } from "../context.ts";
import { type Check, ok, problem, warning } from "./check.ts";

/** Reads a source's last day and its readbacks, as a command would. */
export async function checkSource(name: string, config: SourceConfig, context: TerminalContext): Promise<Check[]> {
  const { now } = context;
  const source = await openSource(name, config, context, {});
  const { fix, readbacks } = await readDeployment({}, source, context);
  const reads = (await readAll(source, "attempts", { span: { from: now - DAY, to: now } })) ?? [];
  return [
    ...(config.repos.length
      ? []
      : [warning(name, "it lists no repository, so no comment can use it", "Name them under its repos.")]),
    ...(config.type === "detent" ? pushTokens(name, config, context.terminal.env) : []),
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

function pushTokens(name: string, { hosts }: DetentConfig, env: Environment): Check[] {
  const pushers = Object.entries(hosts).flatMap(([host, { push_token_env: variable }]) =>
    variable ? [{ host, variable, token: env[variable]?.trim() }] : [],
  );
  return pushers.flatMap(({ host, variable, token }) => {
    const shared = pushers.some((other) => other.host !== host && other.token === token);
    if (token && !shared) return [];
    return problem(
      `${name}, ${host}`,
      `${variable} ${token ? "is another host's token too" : "is not set"}, so it cannot push`,
      "Give each host its own token, here and as RECOVERY_PUSH_TOKEN there.",
    );
  });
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
