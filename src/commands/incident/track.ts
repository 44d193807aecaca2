import { distance } from "fastest-levenshtein";
import { coverageOf } from "../../evidence/coverage.ts";
import { failureOf } from "../../evidence/rows.ts";
import { readFingerprint, shapeOf } from "../../fingerprint/fingerprint.ts";
import type { Fact } from "../../incident/events.ts";
import type { Incident } from "../../incident/incident.ts";
import { DAY } from "../../input/duration.ts";
import { InputError } from "../../input/error.ts";
import { nearest } from "../../input/suggest.ts";
import { iso } from "../../input/time.ts";
import { readAll } from "../../sources/read.ts";
import type { TRACK_FLAGS } from "../catalog/incident-flags.ts";
import type { Request, Result } from "../command.ts";
import type { Context } from "../context.ts";
import { opened } from "./open.ts";
import { replyOf, withFacts } from "./record.ts";
import { sourceOf } from "./source.ts";

type Named = Incident["tracked"][number];
type Seen = { fingerprint: string; text: string; count: number; first: number; last: number; projects: Set<string> };

const MOST_TRACKED = 50;
/** Failures' texts can be costly to read, so the longer look is taken only for what the first one missed. */
const LOOKS = [DAY, 14 * DAY];
const COMPARED = 500;

export async function run(request: Request<typeof TRACK_FLAGS>, context: Context): Promise<Result> {
  const named = failuresTyped(request);
  const { opening, ...draft } = await opened(request.flags, context);
  const { tracked } = draft.incident;
  if (new Set([...tracked, ...named].map(({ fingerprint }) => fingerprint)).size > MOST_TRACKED)
    throw new InputError(`An incident tracks at most ${MOST_TRACKED} fingerprints. Untrack some, or open another.`);
  const { seen, from, complete } = await search(named, draft.incident, context);
  const failures = named.map(({ fingerprint, text }) => {
    const found = seen.get(fingerprint);
    const { count = 0, projects = [] } = found ?? {};
    const known = found?.text ?? text ?? tracked.find((each) => each.fingerprint === fingerprint)?.text ?? null;
    const times = { first_seen: found ? iso(found.first) : null, last_seen: found ? iso(found.last) : null };
    return { fingerprint, text: known, count, projects: [...projects], ...times };
  });
  const facts = failures.map(({ fingerprint, text }): Fact => ({ type: "tracked", fingerprint, text }));
  const unseen = failures.find(({ count }) => count === 0);
  const meant = unseen && likeliest(unseen, [...seen.values()]);
  return replyOf("track", withFacts(draft, facts, context), {
    opening,
    failures,
    searched_from: iso(from),
    complete,
    unseen: unseen !== undefined,
    correction: meant && {
      fingerprint: meant.fingerprint,
      text: meant.text,
      lines: `/recovery untrack ${unseen.fingerprint}\n/recovery track ${meant.fingerprint}`,
    },
  });
}

/** Fingerprints, or one error's text on the line or in the code block. */
export function failuresTyped({ args, block }: Pick<Request, "args" | "block">): Named[] {
  const line = args.join(" ").trim();
  const words = (line || (block ?? "")).split(/[\s,]+/).filter((word) => word && word !== "and");
  if (words.length > 0 && words.every((word) => /^\W*fp\W?\w+\W*$/i.test(word))) {
    return [...new Set(words.map(requireFingerprint))].map((fingerprint) => ({ fingerprint, text: null }));
  }
  const { fingerprint, text } = failureOf(null, block ?? line);
  if (fingerprint) return [{ fingerprint, text }];
  throw new InputError("Give a fingerprint such as fp-7c1e42a90b, or the error's text, here or in a code block below.");
}

function requireFingerprint(word: string): string {
  const fingerprint = readFingerprint(word);
  if (fingerprint) return fingerprint;
  throw new InputError(
    `"${word}" is not a fingerprint, which is fp- and ten hex digits. Copy it again, or give the error's text.`,
  );
}

async function search(named: Named[], incident: Incident, context: Context) {
  const source = await sourceOf(incident, context);
  const { now } = context;
  const { rollout, since, projects } = incident;
  const began = Math.min(since ?? now, rollout ? rollout.at - (rollout.window ?? 0) : now);
  const seen = new Map<string, Seen>();
  let [from, complete] = [now, true];
  for (const look of LOOKS) {
    const span = { from: began - look, to: from };
    const reads =
      (await readAll(source, "attempts", { span, texts: true, ...(projects.length && { projects }) })) ?? [];
    for (const { project, started, count, failures } of reads.flatMap(({ rows }) => rows)) {
      if (started < span.from || started >= span.to || (projects.length && !projects.includes(project))) continue;
      for (const [fingerprint, text] of new Map(failures.map((each) => [each.fingerprint, each.text]))) {
        if (fingerprint === null || text === null) continue;
        const entry = seen.get(fingerprint) ?? {
          fingerprint,
          text,
          count: 0,
          first: now,
          last: 0,
          projects: new Set(),
        };
        entry.projects.add(project);
        seen.set(fingerprint, {
          ...entry,
          count: entry.count + count,
          first: Math.min(entry.first, started),
          last: Math.max(entry.last, started),
        });
      }
    }
    complete &&= coverageOf(reads, [span], projects.length ? projects : "all").status === "complete";
    from = span.from;
    if (named.every(({ fingerprint }) => seen.has(fingerprint))) break;
  }
  return { seen, from, complete };
}

/** The failure that was probably meant: a near spelling, a near text, or else the most frequent. */
function likeliest({ fingerprint, text }: Named, seen: Seen[]): Seen | undefined {
  const frequent = seen.toSorted((a, b) => b.count - a.count).slice(0, COMPARED);
  if (text === null) {
    const near = nearest(
      fingerprint,
      seen.map((each) => each.fingerprint),
    );
    return seen.find((each) => each.fingerprint === near) ?? frequent[0];
  }
  const shape = (words: string) => shapeOf(words).toLowerCase().slice(0, COMPARED);
  const typed = shape(text);
  const apart = (other: string) =>
    other.includes(typed) ? 0 : distance(typed, other) / Math.max(typed.length, other.length);
  return frequent.map((each) => ({ each, apart: apart(shape(each.text)) })).sort((a, b) => a.apart - b.apart)[0]?.each;
}
