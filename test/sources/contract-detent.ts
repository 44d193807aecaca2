import { join } from "node:path";
import { iso } from "../../src/input/time.ts";
import { detentHistory } from "../support/fleet.ts";
import { scratch } from "../support/terminal.ts";

const STATES = { succeeded: "success", failed: "failure", other: "cancelled" };

/** Deals the contract's history out to Detent databases, and gives each host's settings. */
export function detentHosts({ from, attempts }, names) {
  const folder = scratch();
  const hosts = names.map((name, index) => {
    const db = join(folder, `${name}.db`);
    const history = detentHistory(db);
    history.add("worker_generations", { version: "1.0.0", state: "active", started_at: iso(from) });
    for (const { id, project, item, started, ended, outcome, class: kind, error } of attempts) {
      if (id % names.length !== index) continue;
      history.attempt({
        project,
        item,
        started,
        ended,
        state: STATES[outcome],
        error_class: kind,
        error_message: error,
      });
    }
    history.close();
    return [name, { db }];
  });
  return Object.fromEntries(hosts);
}
