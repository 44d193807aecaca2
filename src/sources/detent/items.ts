import type { Item } from "../../evidence/rows.ts";
import type { Database, Parameters } from "./database.ts";

/** SQL for the rows of the items that `rowsOfItems` binds. */
export const OF_ITEMS = "project_id = :project and identifier in (select value from json_each(:items))";

/** Runs a query that holds `OF_ITEMS` once for each project, so that it follows the index of identifiers. */
export function rowsOfItems<Row extends unknown[]>(
  database: Database,
  items: readonly Item[],
  sql: string,
  parameters: Parameters = {},
): Row[] {
  const byProject = new Map<string, string[]>();
  for (const { project, item } of items) {
    const names = byProject.get(project);
    if (names) names.push(item);
    else byProject.set(project, [item]);
  }
  return [...byProject].flatMap(([project, names]) =>
    database.rows<Row>(sql, { ...parameters, project, items: JSON.stringify(names) }),
  );
}
