import type { PostgresConfig } from "../../config/sources/postgres.ts";
import { messageOf } from "../../input/error.ts";
import { namedRoles } from "../columns/roles.ts";
import { claimsOf, heldReads, unreadSource } from "../columns/source.ts";
import { zoneOf } from "../columns/times.ts";
import type { Source, Surroundings } from "../source.ts";
import { describe, type Relation, selectRows } from "./relation.ts";

/** Asks for the table's columns at once, since they decide what it can claim. */
export async function openPostgres(name: string, config: PostgresConfig, around: Surroundings): Promise<Source> {
  const [named, zone] = [namedRoles(config.columns), await zoneOf(config.zone)];
  let relation: Relation;
  try {
    relation = { name, config, zone, ...(await describe(config, named)) };
  } catch (error) {
    return unreadSource(name, name, messageOf(error));
  }
  const attempts = heldReads((query) => selectRows(relation, query, around), around);
  return { name, claims: claimsOf(relation.layout), stages: [], readers: [{ host: name, read: { attempts } }] };
}
