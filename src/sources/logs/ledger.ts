import { basename } from "node:path";
import type { Cause, Read } from "../../evidence/read.ts";
import { intersect, type Span, subtract, within } from "../../evidence/span.ts";
import { SECOND } from "../../input/duration.ts";
import { iso } from "../../input/time.ts";
import type { ReportDatasets } from "../../reports/datasets.ts";

type Skipped = Extract<ReportDatasets["lockRuns"], { kind: "skipped" }>;

const MOST_PLACES = 5;

/** What was seen of a log while it streamed by, from which its coverage follows. */
export class Ledger {
  legacy = 0;
  private malformed = 0;
  private first = Number.POSITIVE_INFINITY;
  private last = 0;
  private previous: number | null = null;
  private readonly places: string[] = [];
  private readonly holes: Cause[] = [];
  private readonly name: string;
  private readonly span: Span;

  constructor(path: string, span: Span) {
    this.name = basename(path);
    this.span = span;
  }

  saw(at: number): void {
    if (at < this.first) this.first = at;
    if (at > this.last) this.last = at;
    this.previous = at;
  }

  /** A line that cannot be read is taken to be from the time of the line before it. */
  skip(file: string, line: number): void {
    this.malformed++;
    const at = this.previous ?? this.span.from;
    const hole = within(this.span, at) && this.holes.length < MOST_PLACES;
    if (!hole && this.places.length === MOST_PLACES) return;
    const place = `${basename(file)} line ${line}`;
    if (this.places.length < MOST_PLACES) this.places.push(place);
    if (hole) this.holes.push({ span: { from: at, to: at + SECOND }, cause: `${place} is malformed or cut off` });
  }

  /** A file covers its first line to its last. `expected` says what it should have held, in case it held none. */
  read<T>(rows: T[], expected: string): Read<T | Skipped> {
    const { span, name, malformed, legacy, places, holes } = this;
    if (this.last === 0) throw new Error(`${name} holds no ${expected} (malformed or cut-off lines: ${malformed})`);
    const life = { from: this.first, to: this.last + SECOND };
    const whole = intersect(span, life);
    const cause = `${name} runs from ${iso(this.first)} to ${iso(this.last)}`;
    const skipped: Skipped = {
      project: null,
      at: span.from,
      until: span.to,
      kind: "skipped",
      malformed,
      legacy,
      places,
    };
    return {
      rows: whole ? [...rows, skipped] : rows,
      covered: whole
        ? subtract(
            whole,
            holes.map((hole) => hole.span),
          ).map((piece) => ({ span: piece, projects: "all" }))
        : [],
      causes: [...subtract(span, [life]).map((gap) => ({ span: gap, cause })), ...holes],
      serves: "all",
    };
  }
}
