import { InputError } from "../../input/error.ts";
import { nearest, pickName } from "../../input/suggest.ts";

/** The column names that need no setting, best first, as `plain` spells them. */
const USUAL = {
  started: [
    "started",
    "startedat",
    "starttime",
    "start",
    "createdat",
    "created",
    "timestamp",
    "datetime",
    "time",
    "date",
  ],
  finished: ["finished", "finishedat", "finishtime", "completedat", "endedat", "ended", "endtime", "end"],
  outcome: ["outcome", "conclusion", "result", "status"],
  project: ["project", "projectname", "projectid"],
  item: ["item"],
  host: ["host", "hostname"],
  class: ["class", "errorclass"],
  error: ["error", "errormessage"],
  version: ["version"],
};

export type Role = keyof typeof USUAL;
export const ROLES = Object.keys(USUAL) as Role[];

/** The fields that the user named. */
export type Named = Partial<Record<Role, string>>;

/** Where a role is: a column, and the steps into it when that holds JSON. */
export type Place = { column: number; path: string[] };
export type Layout = Partial<Record<Role, Place>>;

/** One row's values by role; a role that the table lacks is undefined. */
export type Cells = Partial<Record<Role, unknown>>;

const MOST_LISTED = 30;

/** A name or word without the case, padding and punctuation that differ from one export to the next. */
export function plain(name: string): string {
  return name.toLowerCase().replace(/[\s_-]+/g, "");
}

export function namedRoles(columns: Record<string, string>): Named {
  return Object.fromEntries(
    Object.entries(columns).map(([role, field]) => [pickName("column role", role.trim(), ROLES), field.trim()]),
  );
}

/** Finds what it can of each role among a table's column names. */
export function layoutOf(names: readonly string[], named: Named): Layout {
  const layout: Layout = {};
  for (const role of ROLES) layout[role] = named[role] === undefined ? undefined : placeOf(names, named[role]);
  const taken = Object.values(layout).map((place) => (place?.path.length === 0 ? place.column : -1));
  const free = names.map((name, column) => (taken.includes(column) ? "" : plain(name)));
  for (const role of ROLES.filter((each) => named[each] === undefined)) {
    const found = USUAL[role].find((name) => free.includes(name));
    if (found) layout[role] = { column: free.indexOf(found), path: [] };
  }
  return layout;
}

function placeOf(names: readonly string[], field: string): Place | undefined {
  const find = (name: string) => (names.includes(name) ? names.indexOf(name) : names.map(plain).indexOf(plain(name)));
  if (find(field) >= 0) return { column: find(field), path: [] };
  const [first = "", ...path] = field.split(".");
  const column = find(first) < 0 && /^\d+$/.test(first) ? Number(first) - 1 : find(first);
  return column >= 0 && column < names.length ? { column, path } : undefined;
}

/** Refuses a layout that lacks the start, the outcome or a field that the user named. */
export function requireRoles(layout: Layout, names: readonly string[], named: Named, table: string): void {
  const missing = ROLES.filter((role) => !layout[role] && (role in named || role === "started" || role === "outcome"));
  const [role] = missing;
  if (!role) return;
  const field = named[role];
  const guess = field === undefined ? null : nearest(field, names);
  const listed = names.slice(0, MOST_LISTED).map((name, column) => `${column + 1} "${name.trim().slice(0, 40)}"`);
  const lacks = field === undefined ? `column named ${missing.join(" or ")}` : `field "${field}" for ${role}`;
  throw new InputError(
    `${table} has no ${lacks}.${guess ? ` Did you mean ${guess}?` : ""} It has: ${listed.join(", ") || "nothing"}${names.length > MOST_LISTED ? "…" : ""}. ` +
      `Give a name or a position with ${missing.map((each) => `--column ${each}=FIELD`).join(" ")} (columns, in a configuration).`,
  );
}

/** Says which columns were taken for a role that they are not named after. */
export function guessNotes(layout: Layout, names: readonly string[], named: Named): string[] {
  const guesses = ROLES.flatMap((role) => {
    const name = names[layout[role]?.column ?? -1];
    return name === undefined || role in named || plain(name) === role ? [] : [`${name.trim()} as ${role}`];
  });
  return guesses.length ? [`Columns were read by their names: ${guesses.join(", ")}.`] : [];
}
