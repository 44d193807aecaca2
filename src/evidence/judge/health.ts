import type { Finding } from "../status.ts";
import type { Sample } from "./trial.ts";
import type { Judgement } from "./verdict.ts";

export type HealthEvidence = {
  /** The equal window before the incident; null when there is no such history. */
  baseline: Sample | null;
  before: Sample;
  after: Sample;
  /** From the end of the after window until now, where a relapse would show. */
  later: Sample;
  judgement: Judgement;
};

/** Whether the succeeded share is back at its level before the incident. The status is `verified`, `pending` or `refuted`. */
export function judgeHealth(_evidence: HealthEvidence): Finding {
  return { status: "pending", reason: "" };
}
