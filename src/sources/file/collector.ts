import type { FileConfig } from "../../config/sources/file.ts";
import type { Attempt } from "../../evidence/rows.ts";
import type { Span } from "../../evidence/span.ts";
import { InputError } from "../../input/error.ts";
import { BadCell, type Mapper } from "../columns/mapper.ts";
import {
  type Cells,
  guessNotes,
  type Layout,
  layoutOf,
  type Named,
  namedRoles,
  type Place,
  ROLES,
  type Role,
  requireRoles,
} from "../columns/roles.ts";
import { addRow, noRows, type Starts, touches, widened } from "../columns/table.ts";
import type { Selection } from "../source.ts";
import { GitHubExport } from "./github.ts";
import { badLine } from "./text.ts";

/** A file of up to this many rows is read once and held; a longer one is read again for each span. */
const MOST_HELD = 1_200_000;

/** Gathers one pass over a file: the rows in `span` or, without one, all of them if they fit. */
export class Collector {
  readonly named: Named;
  readonly mapper: Mapper;
  readonly projects = new Set<string>();
  layout: Layout = {};
  rows = noRows();
  /** False once a file proves too long to hold. */
  whole = true;
  starts: Starts | null = null;
  count = 0;
  readonly #file: string;
  readonly #span: Span | null;
  readonly #skipped: number[] = [];
  /** Dotted paths that have not yet led anywhere. */
  readonly #unreached = new Set<Role>();
  #names: readonly string[] = [];
  #github: GitHubExport | null = null;
  #line = 0;
  readonly #place = () => `line ${this.#line}`;

  constructor(file: string, config: FileConfig, mapper: Mapper, span: Span | null) {
    this.named = namedRoles(config.columns);
    this.mapper = mapper;
    this.#file = file;
    this.#span = span;
  }

  /** Sets the column names, which in JSON grow as rows bring new fields. */
  name(names: readonly string[]): void {
    if (this.count === 0) this.#github = GitHubExport.recognise(names, this.named);
    const found = this.#github?.layoutOf(names) ?? layoutOf(names, this.named);
    for (const role of ROLES) {
      if (!this.layout[role] && found[role]?.path.length) this.#unreached.add(role);
      this.layout[role] ??= found[role];
    }
    this.#names = names;
  }

  requireRoles(): void {
    requireRoles(this.layout, this.#names, this.named, this.#file);
  }

  add(row: readonly unknown[], line: number): void {
    if (!this.layout.started || (!this.layout.outcome && !this.layout.finished && this.count > 100))
      this.requireRoles();
    this.#line = line;
    this.count++;
    const cells = this.#cellsOf(row);
    for (const role of this.#unreached) if (cells[role] !== null) this.#unreached.delete(role);
    try {
      if (this.#github) this.#github.add(row, cells, (filled) => this.mapper.attempt(filled, this.#place));
      else this.#keep(this.mapper.attempt(cells, this.#place), cells);
    } catch (error) {
      throw error instanceof BadCell ? badLine(this.#file, line, error.message) : error;
    }
  }

  /** Whether a last line that has no line break stops short of what a row needs. */
  isCutOff(row: readonly string[]): boolean {
    const { layout, mapper } = this;
    const last = row.length - 1;
    const cell = row[last] ?? "";
    if ([layout.started, layout.outcome, layout.project].some((place) => place && place.column > last)) return true;
    if (layout.outcome?.column === last) return !mapper.knows(cell) && mapper.begins(cell);
    const isTime = layout.started?.column === last || (layout.finished?.column === last && cell !== "");
    return isTime && mapper.times.read(cell) === null;
  }

  skipped(line: number): void {
    this.#skipped.push(line);
  }

  /** Gives what the reply must say about how the file was read. */
  finish(selection: Selection): string[] {
    const notes = this.mapper.finish();
    for (const role of this.#unreached) {
      if (role === "error" || role === "class" || this.count === 0) continue;
      throw new InputError(`No row of ${this.#file} has the field "${this.named[role]}". Correct it for ${role}.`);
    }
    if (this.#skipped.length > 0) {
      const lines = `${this.#skipped.slice(0, 5).join(", ")}${this.#skipped.length > 5 ? "…" : ""}`;
      notes.push(`Totals and comments were not counted: line ${lines}.`);
    }
    if (!this.#github) {
      if (selection.branch || selection.job?.length) {
        throw new InputError(
          `--branch and --job choose within GitHub's exports, and ${this.#file} is not read as one. Leave them out.`,
        );
      }
      return [...notes, ...guessNotes(this.layout, this.#names, this.named)];
    }
    const chosen = this.#github.choose(selection);
    for (const { attempt, cells } of chosen.rows) this.#keep(attempt, cells);
    // Another branch's run shows as well as any how far the export reaches.
    this.starts = chosen.starts;
    return [...notes, ...chosen.notes];
  }

  #keep(attempt: Attempt | null, cells: Cells): void {
    if (!attempt) return;
    this.starts = widened(this.starts, attempt.started);
    this.projects.add(attempt.project);
    if (this.#span ? !touches(attempt, this.#span) : !this.whole) return;
    addRow(this.rows, attempt, cells);
    if (this.#span || this.rows.attempts.length <= MOST_HELD) return;
    this.rows = noRows();
    this.whole = false;
  }

  #cellsOf(row: readonly unknown[]): Cells {
    const { layout } = this;
    return {
      started: cellAt(row, layout.started),
      finished: cellAt(row, layout.finished),
      outcome: cellAt(row, layout.outcome),
      project: cellAt(row, layout.project),
      item: cellAt(row, layout.item),
      host: cellAt(row, layout.host),
      class: cellAt(row, layout.class),
      error: cellAt(row, layout.error),
      version: cellAt(row, layout.version),
    };
  }
}

function cellAt(row: readonly unknown[], place: Place | undefined): unknown {
  if (!place) return undefined;
  let value = row[place.column];
  for (const step of place.path) {
    if (Array.isArray(value)) value = value[Number(step) - 1];
    else value = typeof value === "object" && value && Object.hasOwn(value, step) ? Reflect.get(value, step) : null;
  }
  return value ?? null;
}
