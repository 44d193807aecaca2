import { includes } from "../evidence/read.ts";
import type { ProjectVerification, Verification } from "../evidence/results.ts";
import { CLAIMS, type ClaimName, type Finding } from "../evidence/status.ts";
import { type Exception, type Incident, openExceptions, sameName } from "./incident.ts";

/** What keeps a project from "recovered", and the ids of the exceptions that answer for it. */
export type Shortfall = Finding & { project: string; claim: ClaimName | "failure_rate"; under: string[] };

export function shortfallsOf(incident: Incident, verification: Verification): Shortfall[] {
  const exceptions = openExceptions(incident);
  return verification.projects.flatMap((project) => {
    const own = exceptions.filter((each) => isProjects(each, project.project, verification)).map(({ id }) => id);
    return unverified(project).map((found) => ({
      ...found,
      project: project.project,
      under: own.length || found.claim !== "installed" ? own : runnersCover(exceptions, project.project, verification),
    }));
  });
}

function unverified({ claims, recovered, verdict, reason }: ProjectVerification) {
  const open = CLAIMS.map((claim) => ({ claim, status: claims[claim].status, reason: claims[claim].reason })).filter(
    ({ status }) => status !== "verified" && status !== "not_checked",
  );
  if (recovered || open.length > 0) return open;
  // Every claim holds, yet the window is open or uncovered, or the rate got worse.
  const status = verdict === "worse" ? "refuted" : verdict === "unknown" ? "unknown" : "pending";
  return [{ claim: "failure_rate", status, reason } as const];
}

/** Only a person puts a whole project under an exception; one about a runner stays a runner's, whatever it lists. */
function isProjects({ detected, subject, projects }: Exception, project: string, verification: Verification): boolean {
  if (detected) return false;
  if (sameName(subject, project)) return true;
  const { builds, coverage } = verification;
  const hosts = [...builds.targets.map(({ name }) => name), ...coverage.hosts.map(({ host }) => host)];
  return projects !== "all" && projects.includes(project) && !hosts.some((host) => sameName(host, subject));
}

/** Runners' exceptions cover `installed` only if every runner that lacks the fix has one. */
function runnersCover(exceptions: Exception[], project: string, { builds }: Verification): string[] {
  const covers = builds.targets
    .filter(({ state, projects }) => state !== "running" && includes(projects, project))
    .map(({ name }) => exceptions.find(({ subject }) => sameName(subject, name))?.id);
  return covers.every((id) => id !== undefined) ? covers : [];
}
