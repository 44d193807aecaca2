import type { Incident } from "../../incident/incident.ts";
import type { VERIFY_FLAGS } from "../catalog/flags.ts";
import type { FlagsOf } from "../flag.ts";

export type Flags = FlagsOf<typeof VERIFY_FLAGS>;

/** The flags that an incident's record stands for. */
function recordedFlags({ source, projects, branch, jobs, since, rollout, tracked }: Incident): Flags {
  const all = {
    source,
    project: projects,
    branch,
    job: jobs,
    since,
    ...rollout,
    fingerprint: tracked.map(({ fingerprint }) => fingerprint),
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== null && [value].flat().length > 0));
}

/** Typed flags over the incident's. One that is typed replaces those that only made sense with the recorded one. */
export function withIncident(typed: Flags, incident: Incident | null): Flags {
  if (!incident) return typed;
  const recorded = recordedFlags(incident);
  const differs = (name: keyof Flags) => typed[name] !== undefined && String(typed[name]) !== String(recorded[name]);
  const dropped: (keyof Flags)[] = [
    ...(differs("source") && recorded.source ? (["project", "branch", "job"] as const) : []),
    ...(differs("at") ? (["until"] as const) : []),
    ...(differs("version") || differs("commit") || differs("pr") ? (["version", "commit", "pr"] as const) : []),
  ];
  for (const name of dropped) delete recorded[name];
  return { ...recorded, ...typed };
}

/** Whether typed flags ask nothing but the incident's own question, so that the answer is its verdict. */
export function asksOwnQuestion(typed: Flags, incident: Incident): boolean {
  const recorded = recordedFlags(incident);
  return (Object.keys(typed) as (keyof Flags)[]).every((name) => String(typed[name]) === String(recorded[name]));
}
