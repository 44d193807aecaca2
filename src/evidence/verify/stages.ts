import { iso, shortTime } from "../../input/time.ts";
import { describeBuild, type Holding, sameCommit } from "../builds.ts";
import { countOf } from "../phrases.ts";
import type { CohortItem } from "../results.ts";
import type { Build, DeliveryKind, Landing, Receipt, Stage } from "../rows.ts";
import type { Member } from "./cohort.ts";

type Shown = NonNullable<CohortItem["stages"][Stage]>;

/** What is known of one item: its receipts and landings, each oldest first. */
export type Track = Member & { receipts: readonly Receipt[]; landings: readonly Landing[] };

export type Rules = {
  stages: readonly Stage[];
  rollout: number;
  fixNamed: boolean;
  holds: (build: Build | null) => Holding["holds"];
};

const NOT_BY_ITSELF: Record<Exclude<DeliveryKind, "autonomous">, string> = {
  operator: "a person merged it",
  correction: "its card was moved, which is no merge",
  unattributed: "it reached Done, but nothing shows that the system merged it",
};

function shown(status: Shown["status"], reason: string, receipt: Receipt | undefined): Shown {
  if (!receipt) return { status, reason, receipt: null };
  const { project: _project, item: _item, at, ...rest } = receipt;
  return { status, reason, receipt: { ...rest, at: iso(at) } };
}

function short(commit: string | null): string {
  return commit?.slice(0, 7) ?? "unrecorded";
}

/** Follows an item to its landing. Every stage must be on one base and head: those that landed, or else the last published. */
export function followToLanding(
  { item, failedAt, receipts, landings }: Track,
  { stages, rollout, holds }: Rules,
): CohortItem {
  const passed = (stage: Stage) => receipts.filter((receipt) => receipt.stage === stage && receipt.result === "passed");
  const merge = passed("landing")[0];
  const head = merge?.head ?? passed("publication").at(-1)?.head ?? null;
  const onHead = (receipt: Receipt) => head !== null && receipt.head !== null && sameCommit(receipt.head, head);
  // What was checked or published again after the merge is not what landed.
  const inTime = (receipt: Receipt) => !merge || receipt.stage === "landing" || receipt.at <= merge.at;
  const based = (from: readonly Receipt[]) =>
    from.findLast((receipt) => onHead(receipt) && receipt.base !== null && inTime(receipt))?.base;
  const base =
    merge?.base ??
    based(passed("publication")) ??
    passed("publication").findLast(onHead)?.base ??
    based(receipts) ??
    null;
  const onSource = (receipt: Receipt) =>
    onHead(receipt) && (receipt.base === null || base === null || sameCommit(receipt.base, base));

  const remarks: string[] = [];
  const proofs: Receipt[] = [];
  const follow = (stage: Stage): Shown => {
    const all = receipts.filter((receipt) => receipt.stage === stage);
    const results = all.filter((receipt) => receipt.result !== "running" && onSource(receipt));
    const passes = results.filter(({ result }) => result === "passed");
    if (passes.length > 1 && (stage === "audit" || stage === "validation")) {
      remarks.push(`${stage} passed ${countOf(passes.length, "time")} on unchanged source; the first pass still stood`);
    }
    const [latest, last] = [results.findLast(inTime) ?? results.at(-1), all.at(-1)];
    if (stage === "landing" && landings.length && !landings.some(({ by }) => by === "autonomous")) {
      const { by } = landings.find((landing) => landing.by !== "unattributed") ?? (landings[0] as Landing);
      return shown("pending", NOT_BY_ITSELF[by as keyof typeof NOT_BY_ITSELF], merge);
    }
    if (latest?.result === "passed" && (stage !== "landing" || landings.length)) {
      proofs.push(latest);
      return shown("verified", "passed", latest);
    }
    if (last?.result === "running") return shown("pending", `running since ${shortTime(last.at)}`, last);
    if (latest?.result === "failed") return shown("pending", "failed on this base and head", latest);
    const elsewhere = passed(stage).at(-1);
    if (!elsewhere || latest) return shown("pending", "not observed", undefined);
    if (elsewhere.head === null) return shown("pending", "passed, but its receipt names no head", elsewhere);
    if (head === null)
      return shown("pending", "passed, but no receipt names the head that it would have to match", elsewhere);
    const other = onHead(elsewhere)
      ? `base (${short(elsewhere.base)}, not ${short(base)})`
      : `head (${short(elsewhere.head)}, not ${short(head)})`;
    return shown("pending", `passed on another ${other}`, elsewhere);
  };

  const followed = stages.map((stage) => [stage, follow(stage)] as const);
  const open = followed.find(([, { status }]) => status !== "verified");
  // A pass from before the item's failure survives the rollout. One between the two shows that it healed without the fix.
  const early = proofs.find(({ at }) => at >= failedAt && at < rollout);
  const old = proofs.find(({ at, build }) => at >= rollout && ["no", "reverted"].includes(holds(build)));
  const reason = open
    ? `${open[0]} pending: ${open[1].reason}`
    : early
      ? `its ${early.stage} passed before the rollout, so it got past the failure without the fix`
      : old
        ? `its ${old.stage} ran on ${describeBuild(old.build)}, without the fix`
        : `passed every stage on base ${short(base)}, head ${short(head)}`;
  return {
    item,
    stages: Object.fromEntries(followed),
    proves: !open && !early && !old,
    landed: landings.length > 0,
    reason,
    remarks,
  };
}

/** Follows a job that is run again rather than landed: it must pass on a head that holds the fix. */
export function followToPass({ item, receipts }: Track, { rollout, fixNamed, holds }: Rules): CohortItem {
  const onFix = receipts.filter(({ at, build }) => at >= rollout && (!fixNamed || holds(build) === "yes"));
  const pass = onFix.find(({ result }) => result === "passed");
  const last = onFix.at(-1);
  const job = pass
    ? shown("verified", `passed on ${short(pass.head)}`, pass)
    : shown(
        "pending",
        !last
          ? `has not run${fixNamed ? " on a head that holds the fix" : " since the rollout"}`
          : last.result === "running"
            ? "running"
            : `failed on ${short(last.head)}`,
        last,
      );
  return {
    item,
    stages: { job },
    proves: pass !== undefined,
    landed: pass !== undefined,
    reason: job.reason,
    remarks: [],
  };
}
