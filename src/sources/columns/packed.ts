import { type Attempt, NO_FAILURES } from "../../evidence/rows.ts";

/** V8 keeps an integer below this inside its object, and any other number in an object of its own. */
const PERIOD = 2 ** 30;

/** What many attempts have in common. `base` is the beginning of the period in which they started. */
type Kind = Pick<Attempt, "project" | "run" | "outcome" | "class" | "build"> & { base: number };

class Packed {
  item: string | null;
  host: string;
  readonly #kind: Kind;
  readonly #offset: number;
  readonly #length: number | null;

  constructor({ item, host, started, ended }: Attempt, kind: Kind) {
    this.item = item;
    this.host = host;
    this.#kind = kind;
    this.#offset = (started - kind.base) | 0;
    const length = ended === null ? null : ended - started;
    this.#length = length !== null && length < PERIOD ? length | 0 : length;
    for (const { name, field } of Packed.fields) Object.defineProperty(this, name, field);
  }

  // Own and enumerable, unlike a class's getters, so that a spread, a clone or JSON sees a whole attempt.
  static readonly fields = Object.entries<(this: Packed) => unknown>({
    project() {
      return this.#kind.project;
    },
    run() {
      return this.#kind.run;
    },
    started() {
      return this.#kind.base + this.#offset;
    },
    ended() {
      return this.#length === null ? null : this.#kind.base + this.#offset + this.#length;
    },
    outcome() {
      return this.#kind.outcome;
    },
    class() {
      return this.#kind.class;
    },
    build() {
      return this.#kind.build;
    },
    count: () => 1,
    failures: () => NO_FAILURES,
  }).map(([name, get]) => ({ name, field: { get, enumerable: true } }));
}

/** Gives read-only attempts in half the memory of plain ones, which is what lets a million rows be compared. */
export function packer(): (attempt: Attempt) => Attempt {
  const recent = new Map<string, Kind[]>();
  return (attempt) => {
    if (attempt.failures.length > 0) return attempt;
    const { project, run, outcome, build, started } = attempt;
    const base = Math.floor(started / PERIOD) * PERIOD;
    const kinds = recent.get(project) ?? [];
    let kind = kinds.find(
      (each) =>
        each.outcome === outcome &&
        each.base === base &&
        each.class === attempt.class &&
        each.build === build &&
        each.run === run,
    );
    if (!kind) {
      kind = { project, run, outcome, class: attempt.class, build, base };
      recent.set(project, [...kinds.slice(-30), kind]);
    }
    return new Packed(attempt, kind) as unknown as Attempt;
  };
}
