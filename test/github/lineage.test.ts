import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { lineageOf } from "../../src/github/lineage.ts";
import { memoryKeep, serveRepo, simulatedRepo } from "../support/actions.ts";

const revertOf = (sha, title = "Fix the build") => `Revert "${title}"\n\nThis reverts commit ${sha}.`;
const pickOf = (sha, title = "Fix the build") => `${title}\n\n(cherry picked from commit ${sha})`;

function branch(repo, name, from = "main") {
  repo.branches[name] = repo.branches[from];
  return { on: name };
}

/** Merges a pull request with a merge commit. Gives that, and then the pull request's own commits. */
function merge(repo, number, from, title, messages) {
  const side = branch(repo, from);
  const own = messages.map((message) => repo.commit(message, side));
  return [repo.commit(`Merge pull request #${number} from acme/${from}\n\n${title}`, { merge: own.at(-1) }), ...own];
}

async function lineages(repo, fix, commits, keep = null) {
  const found = await lineageOf(serveRepo(repo), repo.name, fix, commits, keep);
  return commits.map((commit) => found.get(commit));
}

test("the fix and what follows hold it; what came before or went aside does not", async () => {
  const repo = simulatedRepo();
  const before = repo.commit("Before");
  const aside = repo.commit("Aside", branch(repo, "other"));
  const fix = repo.commit("Fix the build");
  const after = repo.commit("After");
  expect(await lineages(repo, fix.slice(0, 8), [before, aside, fix, after.slice(0, 7), "main"])).toEqual([
    "absent",
    "absent",
    "descendant",
    "descendant",
    "descendant",
  ]);
});

describe("a revert", () => {
  test.each([
    ["by git", (sha) => revertOf(sha)],
    ["by GitHub's button, squashed", () => 'Revert "Something else" (#13)\n\nReverts acme/ops#12'],
    ["squashed to its title", () => 'Revert "Fix the build" (#13)'],
    ["with the number in its title", () => 'Revert "Fix it (#12)" (#13)'],
    ["typed with the number", () => "Revert #12, it broke arm"],
    ["typed with the hash", (sha) => `revert: ${sha.slice(0, 9)}`],
    ["in the conventional style", () => "revert(ci): Fix the build (#13)"],
    ["among a squash's commits", (sha) => `Tidy up (#13)\r\n\r\n* Undo\r\n\r\nThis reverts commit ${sha}.`],
  ])("%s takes the fix away", async (_, message) => {
    const repo = simulatedRepo();
    const fix = repo.pull(12).commit;
    const heads = [repo.commit("Between"), repo.commit(message(fix)), repo.commit("Later")];
    expect(await lineages(repo, fix, heads)).toEqual(["descendant", "reverted", "reverted"]);
  });

  test("of another commit with the same title leaves the fix alone", async () => {
    const repo = simulatedRepo();
    const fix = repo.pull(12).commit;
    const byHash = repo.commit(revertOf(repo.commit("Fix the build")));
    repo.pull(14);
    const byTitle = repo.commit('Revert "Fix the build" (#15)');
    expect(await lineages(repo, fix, [byHash, byTitle])).toEqual(["descendant", "descendant"]);
  });

  test("of the merge that brought the fix counts, until that revert's own pull request is reverted", async () => {
    const repo = simulatedRepo();
    const [merged, fix] = merge(repo, 12, "fix", "Mend CI", ["Fix the build", "Add a test"]);
    const [undone] = merge(repo, 13, "revert-12-fix", 'Revert "Mend CI"', ['Revert "Mend CI"']);
    const redone = repo.commit(revertOf(undone, "Merge pull request #13"));
    for (const named of [fix, merged]) {
      expect(await lineages(repo, named, [merged, undone, redone])).toEqual(["descendant", "reverted", "descendant"]);
    }
  });

  test("of one commit of a merged pull request counts", async () => {
    const repo = simulatedRepo();
    const [merged, part] = merge(repo, 12, "fix", "Mend CI", ["Fix the build", "Add a test"]);
    expect(await lineages(repo, merged, [repo.commit(revertOf(part))])).toEqual(["reverted"]);
  });

  test("and each revert of it take turns, whatever lies between", () =>
    fc.assert(
      fc.asyncProperty(fc.array(fc.boolean(), { minLength: 1, maxLength: 12 }), fc.boolean(), async (steps, byHash) => {
        const repo = simulatedRepo();
        const fix = repo.pull(1).commit;
        let [last, title, stands, number] = [fix, "Fix the build (#1)", true, 1];
        const heads = steps.map((reverts) => {
          if (!reverts) return [repo.commit(`Work (#${++number})`), stands];
          const subject = `Revert "${title}" (#${++number})`;
          [last, title, stands] = [repo.commit(byHash ? revertOf(last, title) : subject), subject, !stands];
          return [last, stands];
        });
        expect(
          await lineages(
            repo,
            fix,
            heads.map(([sha]) => sha),
          ),
        ).toEqual(heads.map(([, holds]) => (holds ? "descendant" : "reverted")));
      }),
      { numRuns: 30 },
    ));
});

describe("on a release branch", () => {
  test("a cherry-pick -x holds the fix until it, or the original, is reverted", async () => {
    const repo = simulatedRepo();
    const release = branch(repo, "release/v1.2");
    const fix = repo.commit("Fix the build");
    const plain = repo.commit("Fix the build", release);
    const pick = repo.commit(pickOf(fix), release);
    const undone = repo.commit(revertOf(pick), release);
    const again = repo.commit(pickOf(fix), release);
    const pickedRevert = repo.commit(`${revertOf(fix)}\n\n(cherry picked from commit ${"a".repeat(40)})`, release);
    expect(await lineages(repo, fix, [plain, pick, undone, again, pickedRevert])).toEqual([
      "absent",
      "cherry-pick",
      "reverted",
      "cherry-pick",
      "reverted",
    ]);
  });

  test("a merged pull request is there only once each of its commits is picked", async () => {
    const repo = simulatedRepo();
    const release = branch(repo, "release/v1.2");
    const [merged, ...parts] = merge(repo, 12, "fix", "Mend CI", ["One", "Two"]);
    const picks = parts.map((part) => repo.commit(pickOf(part), release));
    expect(await lineages(repo, merged, picks)).toEqual(["absent", "cherry-pick"]);
  });
});

test("hundreds of heads cost a request for each hundred, see a revert on a late page, and are then kept", async () => {
  const repo = simulatedRepo();
  const work = (count) => Array.from({ length: count }, () => repo.commit("Work"));
  const [before, fix, held] = [work(250), repo.commit("Fix the build"), work(320)];
  const lost = [repo.commit(revertOf(fix)), ...work(30)];
  const keep = memoryKeep();
  const wanted = [before.map(() => "absent"), held.map(() => "descendant"), lost.map(() => "reverted")].flat();
  expect(await lineages(repo, fix, [...before, ...held, ...lost], keep)).toEqual(wanted);
  expect(repo.takeDownloads()).toHaveLength(8);
  expect(await lineages(repo, fix, [...before, ...held, ...lost], keep)).toEqual(wanted);
  expect(repo.takeDownloads()).toEqual([]);
});

test("an unread page, an unknown commit and a refusal are unknown, and are not kept", async () => {
  const repo = simulatedRepo();
  const fix = repo.commit("Fix the build");
  const head = Array.from({ length: 150 }, () => repo.commit("Work")).at(-1);
  const keep = memoryKeep();
  for (const fault of [
    (_, query) => (query.get("page") === "2" ? [502, {}] : null),
    () => [403, {}],
    () => [200, {}],
  ]) {
    repo.fault = fault;
    expect(await lineages(repo, fix, [head], keep)).toEqual(["unknown"]);
  }
  repo.fault = () => null;
  expect(await lineages(repo, fix, [head, "f".repeat(40)], keep)).toEqual(["descendant", "unknown"]);
});
