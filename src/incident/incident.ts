import type { Align } from "../evidence/windows.ts";

export type Rollout = {
  at: number;
  until: number | null;
  window: number | null;
  align: Align | null;
  version: string | null;
  commit: string | null;
  pr: number | null;
};

/** An incident's events, folded. */
export type Incident = {
  owner: string;
  state: "open" | "closed";
  source: string | null;
  projects: string[];
  branch: string | null;
  jobs: string[];
  since: number | null;
  /** The latest, which supersedes any before it. */
  rollout: Rollout | null;
  /** The redacted text stays beside each fingerprint, so that better masks can derive it again. */
  tracked: { fingerprint: string; text: string | null }[];
  retired: { host: string; reason: string; at: number }[];
};
