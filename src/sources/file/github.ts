import { type Attempt, failureOf } from "../../evidence/rows.ts";
import { InputError } from "../../input/error.ts";
import { pickName } from "../../input/suggest.ts";
import { textOf } from "../columns/mapper.ts";
import { type Cells, type Layout, layoutOf, type Named, plain } from "../columns/roles.ts";
import type { Selection } from "../source.ts";

/** GitHub re-runs a run at most 50 times. */
const MOST_ATTEMPTS = 51;

type Row = {
  attempt: Attempt;
  cells: Cells;
  id: string | null;
  /** 1, or more for a re-run. */
  number: number;
  /** The run's first attempt, if this is a later one. */
  first: Attempt | null;
  /** A job that a re-run did not repeat is listed again, with its first times. */
  carried: boolean;
  branch: string | null;
  event: string | null;
};

/** Workflow runs or jobs, as the REST API and `gh` give them. They are held until the branch can be chosen. */
export class GitHubExport {
  readonly #jobs: boolean;
  readonly #named: Named;
  readonly #rows: Row[] = [];
  #columns = new Map<string, number>();

  /** A user who says where the start or the outcome is has the file read as any other. */
  static recognise(names: readonly string[], named: Named): GitHubExport | null {
    const has = (...wanted: string[]) => names.some((name) => wanted.includes(plain(name)));
    if (named.started || named.outcome || has("started", "outcome") || !has("conclusion")) return null;
    if (!has("createdat", "startedat") || !has("databaseid", "workflowname", "runid", "headsha", "headbranch"))
      return null;
    return new GitHubExport(has("completedat"), named);
  }

  private constructor(jobs: boolean, named: Named) {
    this.#jobs = jobs;
    this.#named = named;
  }

  layoutOf(names: readonly string[]): Layout {
    this.#columns = new Map(names.map((name, column) => [plain(name), column]));
    const first = (...wanted: string[]) => wanted.find((name) => this.#columns.has(name));
    // A run's `name` is its title when the workflow sets run-name.
    const workflow = first("workflowname", "name");
    return layoutOf(names, {
      started: first("runstartedat", "startedat", "createdat"),
      finished: first("completedat", "updatedat"),
      outcome: "conclusion",
      project: workflow,
      item: this.#jobs ? "name" : workflow,
      version: "headsha",
      ...this.#named,
    });
  }

  add(row: readonly unknown[], cells: Cells, map: (cells: Cells) => Attempt | null): void {
    const cell = (name: string) => row[this.#columns.get(name) ?? -1];
    const text = (name: string) => textOf(cell(name));
    const id = text("databaseid") ?? text("id");
    const run = this.#jobs ? text("runid") : id;
    const [created, conclusion] = [text("createdat"), textOf(cells.outcome)];
    const started = /^[1-9]/.test(textOf(cells.started) ?? "") ? cells.started : created;
    const filled = { ...cells, started, finished: conclusion && cells.finished };
    const attempt = map({ ...filled, class: cells.class ?? failedStep(cell("steps")) ?? conclusion });
    if (!attempt) return;
    attempt.run = run;
    const number = Math.min(MOST_ATTEMPTS, Number(text("runattempt") ?? text("attempt")) || 1);
    const first = number > 1 && created ? map({ ...cells, started: created, finished: null, outcome: "other" }) : null;
    this.#rows.push({
      attempt,
      cells: { error: cells.error },
      id,
      number,
      first: first && { ...first, run, ended: attempt.ended && first.started },
      carried: this.#jobs && first !== null && attempt.started < first.started,
      branch: text("headbranch"),
      event: text("event"),
    });
  }

  choose({ branch, job = [] }: Selection) {
    const all = this.#rows;
    if (job.length > 0 && !this.#jobs) {
      throw new InputError("--job needs an export of jobs, and this one holds runs. Leave it out, or export the jobs.");
    }
    const jobs = job.map((typed) => pickName("job", typed, distinct(all.map((row) => row.attempt.item))));
    const onBranch = chooseBranch(all, branch);
    const rows = once(onBranch.rows.filter((row) => jobs.length === 0 || jobs.includes(row.attempt.item ?? "")));
    const hidden = hiddenAttempts(rows);
    // What was re-run may have failed, in words that the export lacks, so the re-run cannot pass for a clean one.
    for (const { attempt } of hidden) attempt.failures = [failureOf(attempt.item, null)];
    const counted = this.#jobs ? [] : hidden.flatMap(({ first }) => (first ? [{ attempt: first, cells: {} }] : []));
    const fate = this.#jobs
      ? "They are not counted, and may have failed; list the jobs with filter=all."
      : "Their outcomes are unknown, so they count as other.";
    const times = all.map((row) => row.attempt.started).sort((a, b) => a - b);
    return {
      rows: [...rows, ...counted],
      starts: times[0] === undefined ? null : { first: times[0], last: times.at(-1) ?? times[0] },
      notes: [
        onBranch.note,
        ...(hidden.length ? [`The export lacks ${hidden.length} of the attempts that were later re-run. ${fate}`] : []),
      ],
    };
  }
}

function distinct(names: (string | null)[]): string[] {
  return [...new Set(names)].filter((name) => name !== null);
}

function failedStep(steps: unknown): unknown {
  return Array.isArray(steps) ? steps.find((step) => step?.conclusion === "failure")?.name : undefined;
}

/** An export does not name the default branch, but schedules run on no other. */
function chooseBranch(rows: Row[], typed: string | undefined): { rows: Row[]; note: string } {
  const branches = distinct(rows.map((row) => row.branch));
  if (branches.length === 0) {
    if (typed) throw new InputError("The export names no branches. Leave out --branch, or export headBranch too.");
    return { rows, note: "The export names no branches, so every row is counted." };
  }
  // A fork's pull request may come from a branch that is called main too.
  const own = rows.filter((row) => !row.event?.startsWith("pull_request"));
  const usual = ["main", "master", "trunk"].find((name) => own.some((row) => row.branch === name));
  const inferred = rows.find((row) => row.event === "schedule")?.branch ?? usual;
  const branch = typed ? pickName("branch", typed, branches) : inferred;
  if (!branch) return { rows, note: `Every branch is counted (${branches.length}); --branch chooses one.` };
  const chosen = (branch === inferred ? own : rows).filter((row) => row.branch === branch);
  const left = rows.length - chosen.length;
  const others = left
    ? `; rows of other branches and pull requests are left out (${left}), and --branch chooses another`
    : "";
  return { rows: chosen, note: `The branch ${branch} is counted${others}.` };
}

/** Pages overlap when runs arrive during an export. Of two listings of an attempt, the finished one is the later. */
function once(rows: Row[]): Row[] {
  const listed = new Map<unknown, Row>();
  for (const row of rows) {
    const key = row.id === null ? row : `${row.id} ${row.number}`;
    if ((listed.get(key)?.attempt.outcome ?? "active") === "active") listed.set(key, row);
  }
  const firstListing = new Map<string, number>();
  const workOf = ({ attempt }: Row) => `${attempt.run} ${attempt.started} ${attempt.item}`;
  for (const row of listed.values()) {
    firstListing.set(workOf(row), Math.min(row.number, firstListing.get(workOf(row)) ?? row.number));
  }
  return [...listed.values()].filter((row) => row.attempt.run === null || row.number === firstListing.get(workOf(row)));
}

/** GitHub lists only the latest attempt unless asked. Gives that row once for each earlier attempt that is missing. */
function hiddenAttempts(rows: Row[]): Row[] {
  const runs = new Map<string, { latest: Row; listed: number }>();
  for (const row of rows.filter(({ attempt }) => attempt.run !== null)) {
    const key = `${row.attempt.run} ${row.attempt.item}`;
    const { latest = row, listed = 0 } = runs.get(key) ?? {};
    runs.set(key, { latest: row.number > latest.number ? row : latest, listed: listed + 1 });
  }
  return [...runs.values()].flatMap(({ latest, listed }) =>
    Array.from({ length: latest.carried ? 0 : latest.number - listed }, () => latest),
  );
}
