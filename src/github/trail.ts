import type { Lineage, Trail, TrailStep } from "../evidence/fix.ts";
import { shortTime } from "../input/time.ts";
import { type Ask, askers, Unanswered, unanswered } from "./ask.ts";
import type { GitHub } from "./client.ts";
import { deploymentReadbacks } from "./deployments.ts";
import { holdsFix, lineageOf } from "./lineage.ts";
import { readPull } from "./pulls.ts";
import { candidatesAmong, movementOf, type Ref, releaseBranches, releaseTags } from "./releases.ts";
import { shortSha } from "./shapes.ts";
import { suiteOn } from "./suite.ts";

const BUDGET = 60;
const NEWEST_TAGS = 10;

type Finding = Omit<TrailStep, "step">;
/** A branch, tag or environment, with how its commit stands to the fix. */
type Place = Ref & { lineage: Lineage };

/** Leaves out the steps that a repository does not have: release branches, tags, configured environments. */
export async function trailOf(
  github: GitHub,
  repo: string,
  pr: number,
  environments: readonly string[],
): Promise<Trail> {
  const { ask } = askers(github, repo, BUDGET);
  const pull = await readPull(ask, pr).catch(unanswered);
  if (pull instanceof Unanswered) return { steps: [{ step: "merged", ...unknown(pull) }], warnings: [] };
  const { commit, mergedAt, base } = pull;
  if (commit === null || mergedAt === null) {
    const reason = `Pull request ${pr} ${pull.open ? "is still open" : "was closed without a merge"}.`;
    return { steps: [{ step: "merged", status: pull.open ? "pending" : "refuted", reason }], warnings: [] };
  }
  const [branches, tags, deployed] = await Promise.all([
    releaseBranches(ask).catch(unanswered),
    releaseTags(ask).catch(unanswered),
    deploymentReadbacks(github, repo, environments),
  ]);
  const candidates = tags instanceof Unanswered ? [] : candidatesAmong(listed(branches), tags);
  const lines = listed(branches).slice(-Math.min(candidates.length + 2, 5));
  const newestTags = listed(tags).slice(-NEWEST_TAGS);
  const deployedShas = deployed.flatMap(({ staged }) => staged?.commit ?? []);
  const heads = [...[...newestTags, ...lines].map(({ sha }) => sha), ...deployedShas, base];
  const lineages = await lineageOf(github, repo, commit, heads, null);
  const placed = (refs: Ref[]) => refs.map((ref): Place => ({ ...ref, lineage: lineages.get(ref.sha) ?? "unknown" }));
  const [line, tag] = [lines, newestTags].map((refs) => placed(refs).find(({ lineage }) => holdsFix(lineage)));
  const tested = lines.length > 0 ? (tag ?? line) : { name: base, sha: commit };

  const steps: TrailStep[] = [
    { step: "merged", status: "verified", reason: `Into ${base} as ${shortSha(commit)}, ${shortTime(mergedAt)}.` },
  ];
  if (branches instanceof Unanswered) steps.push({ step: "release branch", ...unknown(branches) });
  else if (lines.length > 0) steps.push({ step: "release branch", ...inAny(placed(lines), candidates[0]) });
  steps.push({ step: "suite green", ...(await suiteOf(ask, tested)) });
  if (tags instanceof Unanswered) steps.push({ step: "tagged", ...unknown(tags) });
  else if (tags.length + lines.length > 0) steps.push({ step: "tagged", ...inAny(placed(newestTags)) });
  if (deployed.length > 0) {
    const each = deployed.map(({ target, staged, detail }): Finding => {
      const [place] = staged?.commit ? placed([{ name: target, sha: staged.commit }]) : [];
      return place ? inAny([place]) : { status: "unknown", reason: `${target}: ${detail}.` };
    });
    steps.push({ step: "deployed", ...inAll(each) });
  }
  const warnings = await warningsOn(ask, placed(candidates), base);
  if (lineages.get(base) === "reverted") warnings.unshift(`The fix has since been reverted on ${base}.`);
  return { steps, warnings };
}

function listed(refs: Ref[] | Unanswered): Ref[] {
  return refs instanceof Unanswered ? [] : refs;
}

function unknown(failure: Unanswered): Finding {
  return { status: "unknown", reason: `Not read: ${failure.message}.` };
}

/** Whether one of `places` holds the fix. If none does, it speaks of the `expected` one, or else the newest. */
function inAny(places: Place[], expected?: Ref): Finding {
  const place =
    places.find(({ lineage }) => holdsFix(lineage)) ??
    places.find(({ lineage }) => lineage !== "absent") ??
    places.find(({ name }) => name === expected?.name) ??
    places.at(-1);
  if (!place) return { status: "pending", reason: "There is none yet." };
  const where = `${place.name} (${shortSha(place.sha)})`;
  const findings: Record<Lineage, Finding> = {
    descendant: { status: "verified", reason: `${where} holds the fix.` },
    "cherry-pick": { status: "verified", reason: `${where} holds a cherry-pick of the fix.` },
    reverted: { status: "refuted", reason: `The fix was reverted in ${where}.` },
    absent: { status: "pending", reason: `${where} does not hold the fix.` },
    unknown: { status: "unknown", reason: `GitHub could not say whether ${where} holds the fix.` },
  };
  return findings[place.lineage];
}

function inAll(findings: Finding[]): Finding {
  const worst = (["refuted", "unknown", "pending"] as const).find((status) =>
    findings.some((each) => each.status === status),
  );
  return { status: worst ?? "verified", reason: findings.map(({ reason }) => reason).join(" ") };
}

async function suiteOf(ask: Ask, tested: Ref | undefined): Promise<Finding> {
  if (!tested) return { status: "pending", reason: "No release branch is known to hold the fix." };
  const where = `${tested.name} (${shortSha(tested.sha)})`;
  return suiteOn(ask, tested.sha, where).catch((error) => unknown(unanswered(error)));
}

async function warningsOn(ask: Ask, [active, ...rivals]: Place[], trunk: string): Promise<string[]> {
  if (!active) return [];
  const next = active.lineage === "absent" ? "cherry-pick -x the fix onto it, and ship it" : "ship it";
  const warnings = [`${active.name} is an unshipped release candidate: ${next} rather than cutting another.`];
  if (rivals.length > 0) {
    warnings.push(
      `${active.name} has competition: ${rivals.map(({ name }) => name).join(", ")}, cut before it shipped.`,
    );
  }
  const moved = trunk === active.name ? null : await movementOf(ask, active, trunk).catch(unanswered);
  if (moved instanceof Unanswered) warnings.push(`Whether ${active.name} has moved is unknown: ${moved.message}.`);
  else if (moved) warnings.push(`${active.name} has moved: ${moved}, so its earlier checks no longer cover it.`);
  return warnings;
}
