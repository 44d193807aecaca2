export const CLAIMS = ["installed", "failure_gone", "healthy", "path_verified", "delivering"] as const;
export type ClaimName = (typeof CLAIMS)[number];

export type Status = "verified" | "pending" | "refuted" | "unknown" | "not_checked";

export type Verdict = "improved" | "worse" | "unchanged" | "inconclusive" | "pending" | "unknown";

/** A status with its reason, in a sentence that an operator can act on. */
export type Finding = { status: Status; reason: string };
