import { expect, it } from "vitest";
import { findReferences } from "../../src/commands/references.ts";
import { HOUR } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import { brokenNightly, NIGHTLY } from "../support/actions.ts";
import { user } from "../support/github.ts";
import { rollout, startWatch } from "../support/watch.ts";

const pull = (action, body, { author = "writer", base = "main", merged = null } = {}) => ({
  action,
  pull_request: {
    ...{ number: 34, title: "Mend it", body, user: user(author), base: { ref: base } },
    ...(merged && { merged_at: iso(merged), merged_by: user("admin") }),
  },
});
const CLOSED = { action: "closed", issue: { number: 12 } };

it.each([
  ["Fixes #12.", true],
  ["closes: ACME/ops#12", true],
  ["Resolves https://github.com/acme/ops/issues/12", true],
  ["See GH-12", false],
  ["prefixes #12", false],
  ["Fixes other/repo#12, &#12; and page#12", null],
  ["`Fixes #12`\n\n> Fixes #12\n\n```\n#12\n```\n<!-- Fixes #12 -->", null],
])("reads %j", (body, fixes) => {
  expect(findReferences(body, "acme/ops")).toEqual(fixes === null ? [] : [{ number: 12, fixes }]);
});

it("links a writer's pull request, not a stranger's or a quoted one, and keeps its summary current", async () => {
  const { bot, tell, posted } = await startWatch(rollout);
  await bot.ask("/recovery open");
  await tell("pull_request", pull("opened", "For #12", { author: "stranger" }));
  await tell("pull_request", pull("opened", "> For #12"));
  expect(posted("summary", 34)).toEqual([]);
  await tell("pull_request", pull("edited", "For #12"));
  await bot.ask("/recovery handoff @relief", { number: 34, isPull: true });
  expect(posted("summary", 34)).toEqual([expect.stringContaining("until relief accepts")]);
  const lanes = bot.server.core.store.prepare("select distinct lane from inbox").pluck().all();
  expect(lanes).toEqual([`${bot.github.repo("acme/ops").id}#12`]);
});

it.each([
  ["first", [0, 1, 0, 1]],
  ["last", [1, 0, 1, 0]],
])("offers the rollout, and says once that verification continues, when the merge is told %s", async (_, order) => {
  const { bot, tell, events } = await startWatch(rollout);
  await bot.ask("/recovery open");
  const news = [
    ["pull_request", pull("closed", "Fixes #12", { merged: rollout })],
    ["issues", CLOSED],
  ];
  for (const index of order) await tell(...news[index]);
  const saying = (text) => bot.github.comments.filter(({ body }) => body.includes(text));
  expect(saying("verification continues")).toHaveLength(1);
  expect(saying("/recovery rollout --pr 34")).toHaveLength(1);
  expect(events().map(({ type }) => type)).not.toContain("rolled_out");
});

it.each([
  ["main", true],
  ["release", false],
])("in Actions, takes a merge into %s for the rollout: %s", async (base, recorded) => {
  const { bot, tell, events, posted, reports } = await startWatch(rollout, { sources: {}, now: NIGHTLY.now });
  const repo = brokenNightly();
  bot.github.route(/^GET \/repos\/acme\/ops\/(?:actions|pulls|commits|compare|issues\/12$)/, ({ path, query }) =>
    repo.answer(`${path}?${query}`),
  );
  await bot.ask("/recovery open --project Nightly");
  await tell("pull_request", pull("closed", "Fixes #12", { base, merged: NIGHTLY.fixed }));
  await tell("issues", CLOSED);
  await bot.advance(6 * HOUR);
  const rollouts = events().flatMap((event) => event.rollout ?? []);
  expect(rollouts).toEqual(recorded ? [expect.objectContaining({ pr: 34, at: NIGHTLY.fixed })] : []);
  expect(posted("merged", 12)).toEqual([expect.stringContaining(recorded ? "Recorded the rollout" : "send this")]);
  expect(reports()).toHaveLength(recorded ? 1 : 0);
});
