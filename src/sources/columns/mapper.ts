import type { ColumnConfig } from "../../config/sources/columns.ts";
import { type Attempt, type Build, NO_FAILURES, type Outcome } from "../../evidence/rows.ts";
import { redact } from "../../fingerprint/redact.ts";
import { InputError } from "../../input/error.ts";
import { outcomeWords, wordKey } from "./outcomes.ts";
import { remembered } from "./remembered.ts";
import type { Cells, Role } from "./roles.ts";
import type { Times } from "./times.ts";

const MOST_WORDS = 20;
/** Digits alone are a build number. */
const COMMIT = /^(?=\d*[a-f])[\da-f]{7,64}$/;
/** How databases and data frames export a missing value. */
const NOTHING = new Set(["", "-", "null", "NULL", "\\N", "NaN", "NaT", "None", "N/A", "n/a", "NA", "#N/A"]);

/** A cell that cannot be read. Whoever knows the row's place makes an `InputError` of it. */
export class BadCell extends Error {
  readonly role: Role;

  constructor(role: Role, message: string) {
    super(message);
    this.role = role;
  }
}

/** A cell as trimmed text; null if it is empty. */
export function textOf(cell: unknown): string | null {
  if (cell === undefined || cell === null) return null;
  const text = typeof cell === "string" ? cell.trim() : JSON.stringify(cell);
  return text.length < 5 && NOTHING.has(text) ? null : text;
}

/** Turns the rows of one table into attempts. Their error texts are left to `Table`. */
export class Mapper {
  readonly times: Times;
  readonly #name: string;
  readonly #words: Map<string, Outcome>;
  /** Each word that is not understood, and where it first stood. */
  readonly #unknown = new Map<string, string>();
  readonly #outcome = remembered((word) => this.#words.get(wordKey(word)));
  readonly #label = remembered((text) => text);
  readonly #spellings = new Map<string, string>();
  /** `API` and `api` are one project, under the spelling that comes first. */
  readonly #project = remembered((name) => {
    const key = name.normalize("NFKC").toLowerCase();
    if (!this.#spellings.has(key)) this.#spellings.set(key, name);
    return this.#spellings.get(key) ?? name;
  });
  readonly #class = remembered(redact);
  readonly #build = remembered<Build>((version) => ({
    version: COMMIT.test(version) ? null : version,
    commit: COMMIT.test(version) ? version : null,
  }));
  #backwards = 0;
  #neverBegan = 0;
  #unsettled = 0;

  /** `name` stands for the project and the host where the table has no such column. */
  constructor(name: string, config: ColumnConfig, times: Times) {
    this.times = times;
    this.#name = name;
    this.#words = outcomeWords(config);
  }

  knows(word: string): boolean {
    return this.#outcome(word.trim()) !== undefined;
  }

  /** Whether a word could be the beginning of one that is known. */
  begins(word: string): boolean {
    return [...this.#words.keys()].some((known) => known.startsWith(wordKey(word)));
  }

  /** Null for work that never began. `place` is asked only for a row whose outcome is not understood. */
  attempt(cells: Cells, place: () => string): Attempt | null {
    const started = this.#time(cells, "started");

    const finished = this.#time(cells, "finished");
    const word = textOf(cells.outcome) ?? "";
    if (started === null) return this.#unstarted(word);
    if (finished !== null && finished < started) this.#backwards++;
    const outcome =
      this.#outcome(word) ?? (word === "" && finished === null ? this.#open() : this.#strange(word, place));
    const [item, host, version] = [textOf(cells.item), textOf(cells.host), textOf(cells.version)];
    const kind = outcome === "failed" || outcome === "other" ? textOf(cells.class) : null;
    return {
      project: cells.project === undefined ? this.#name : this.#project(textOf(cells.project) ?? "(no project)"),
      item: item && this.#label(item),
      host: host ? this.#label(host) : this.#name,
      run: null,
      started,
      ended: finished === null ? null : Math.max(started, finished),
      outcome,
      count: 1,
      build: version ? this.#build(version) : null,
      class: kind && this.#class(kind),
      failures: NO_FAILURES,
    };
  }

  /** Refuses the words that were not understood, all at once; otherwise gives what the reply must say. */
  finish(): string[] {
    if (this.#unknown.size > 0) throw this.#refusal();
    const { zoneless, zone } = this.times;
    return [
      ...(zoneless ? [`Times without a zone in ${this.#name} were read as ${zone.name}.`] : []),
      ...(this.#neverBegan
        ? [`Rows that were queued or cancelled without a start were not counted: ${this.#neverBegan}.`]
        : []),
      ...(this.#unsettled ? [`Rows without an outcome count as active: ${this.#unsettled}.`] : []),
      ...(this.#backwards ? [`Rows that finish before they start were given no length: ${this.#backwards}.`] : []),
    ];
  }

  #time(cells: Cells, role: "started" | "finished"): number | null {
    const instant = this.times.read(cells[role]);
    if (instant !== null && instant >= 0) return instant;
    const text = textOf(cells[role]);
    // Go, and so `gh`, writes a time that is not set as the year 1.
    if (text === null || text === "0" || text.startsWith("0001-01-01")) return null;
    throw new BadCell(
      role,
      `"${text.slice(0, 60)}" is not a time that exists. Write it like 2026-09-14T21:12:00Z, or name another field with --column ${role}=FIELD.`,
    );
  }

  #open(): Outcome {
    this.#unsettled++;
    return "active";
  }

  #unstarted(word: string): null {
    if (!/^(?:queued|pending|waiting|requested|cancell?ed|skipped)$/i.test(word)) {
      throw new BadCell("started", "it has no start time. Fill it in, or leave the row out.");
    }
    this.#neverBegan++;
    return null;
  }

  #strange(word: string, place: () => string): Outcome {
    if (!this.#unknown.has(word)) this.#unknown.set(word, place());
    if (this.#unknown.size > MOST_WORDS) throw this.#refusal();
    return "other";
  }

  #refusal(): InputError {
    const words = [...this.#unknown].slice(0, MOST_WORDS).map(([word, at]) => `"${word.slice(0, 40)}" (${at})`);
    return new InputError(
      `${this.#name} has outcome words that are not understood: ${words.join(", ")}${this.#unknown.size > MOST_WORDS ? " and more" : ""}. ` +
        "Say what each means with --succeeded WORD, --failed WORD or --other WORD (the same keys, in a configuration), or name another field with --column outcome=FIELD.",
    );
  }
}
