import type { Build } from "./rows.ts";

/** What a rollout says it shipped. Both null: a change of configuration. */
export type Fix = Build;

/** How a commit stands to the fix's commit. `unknown` when GitHub could not say. */
export type Lineage = "descendant" | "cherry-pick" | "reverted" | "absent" | "unknown";

export type TrailStep = {
  step: "merged" | "release branch" | "suite green" | "tagged" | "deployed" | "running";
  status: "verified" | "pending" | "refuted" | "unknown";
  reason: string;
};

/** A pull request's way to production. Each step claims only itself. */
export type Trail = { steps: TrailStep[]; warnings: string[] };
