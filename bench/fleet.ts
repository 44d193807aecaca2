import { join } from "node:path";
import { HOUR } from "../src/input/duration.ts";
import { repaired, simulateFleet } from "../test/support/incident.ts";
import { scratch } from "./measure.ts";

const PROJECTS = ["api", "web", "cli", "docs", "infra", "mobile", "search", "billing"];
const PER_HOUR = 20;
const made = new Map();

/** Two hosts with about this many attempts between them, at one pace, and a rollout 30 hours before they end. */
export function fleetOf(attempts) {
  if (!made.has(attempts)) {
    const folder = scratch();
    const now = Math.floor(Date.now() / HOUR) * HOUR;
    const rollout = now - 30 * HOUR;
    const days = attempts / (PROJECTS.length * PER_HOUR * 24);
    const projects = Object.fromEntries(PROJECTS.map((name) => [name, repaired]));
    const config = simulateFleet(folder, { now, rollout, days, perHour: PER_HOUR, projects });
    made.set(attempts, {
      config,
      now,
      rollout,
      databases: ["studio.db", "laptop.db"].map((file) => join(folder, file)),
    });
  }
  return made.get(attempts);
}
