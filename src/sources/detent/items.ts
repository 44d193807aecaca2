import { groupBy } from "../../evidence/group.ts";
import type { Item } from "../../evidence/rows.ts";
import type { Database, Parameters } from "./database.ts";

/** SQL for the rows of the items that `rowsOfItems` binds, in a table with an index of identifiers. */
export const OF_ITEMS = "project_id = :project and identifier in (select value from json_each(:items))";

/** The same for a table without one, which is then read once rather than once for each project. */
export const AMONG_ITEMS =
  "(+project_id, identifier) in (select value ->> 'project', value ->> 'item' from json_each(:pairs))";

export function rowsOfItems<Row extends unknown[]>(
  database: Database,
  items: readonly Item[],
  sql: string,
  parameters: Parameters = {},
): Row[] {
  if (sql.includes(AMONG_ITEMS))
    return items.length ? database.rows<Row>(sql, { ...parameters, pairs: JSON.stringify(items) }) : [];
  return [...groupBy(items, ({ project }) => project)].flatMap(([project, its]) =>
    database.rows<Row>(sql, { ...parameters, project, items: JSON.stringify(its.map(({ item }) => item)) }),
  );
}
