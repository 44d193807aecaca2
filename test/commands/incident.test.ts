import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { parseSettings } from "../../src/config/settings.ts";
import { fingerprint } from "../../src/fingerprint/fingerprint.ts";
import { DAY, HOUR } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import { openDesk } from "../support/desk.ts";
import { startGitHub } from "../support/github.ts";
import { repaired, stall } from "../support/incident.ts";
import { recovery, recoveryJson, scratch } from "../support/terminal.ts";

const rollout = Date.UTC(2026, 8, 14, 21);
const ROLLOUT = `/recovery rollout --at ${iso(rollout)} --window 24h`;
const DUTY = '--owner @writer --next "read back its build" --trigger "it is online"';
const STALL = fingerprint(stall().error_message);

let github;
beforeAll(async () => {
  github = await startGitHub();
  github.repo("acme/ops");
  github.route(/^GET \/repos\/acme\/ops\/pulls\/34$/, () => [200, {}]);
});
afterAll(() => github.close());

const desk = (fleet = {}) => openDesk(scratch(), { now: rollout + 30 * HOUR, rollout, ...fleet }, github.url);
const unfixed = (attempt) => repaired({ ...attempt, rollout: attempt.at < rollout ? rollout : attempt.at + 1 });
const pasted = (reply) => /```\n(.*)\n```/s.exec(reply)[1];

describe("the record", () => {
  it("says how to start, and stores nothing, on an issue without one", async () => {
    const bot = desk();
    expect(await bot.say("/recovery")).toContain("`/recovery open`");
    expect(pasted(await bot.say("/recovery note hm"))).toBe("/recovery open");
    expect([bot.incident(), bot.posts.length]).toEqual([null, 1]);
  });

  it("is opened by a rollout, dated by its comment, with a settled window and a watch", async () => {
    const bot = desk();
    expect(await bot.say("/recovery rollout --project API", { at: rollout })).toContain("I check every 6h");
    expect(bot.incident()).toMatchObject({
      owner: "writer",
      projects: ["api"],
      rollout: { at: rollout, window: expect.any(Number) },
    });
    expect(bot.posted("status")).toMatchObject({ kind: "in place", number: 12, sources: ["fleet"] });
  });

  it("corrects a rollout's window, but starts afresh for another build", async () => {
    const bot = desk();
    await bot.say(`${ROLLOUT} --version 1.8.2\n/recovery rollout --window 12h`);
    expect(bot.incident().rollout).toMatchObject({ at: rollout, window: 12 * HOUR, version: "1.8.2" });
    expect(await bot.say("/recovery rollout --commit ABCDEF1")).toContain("It supersedes `1.8.2`");
    expect(bot.incident().rollout).toMatchObject({ at: bot.now, version: null, commit: "abcdef1" });
  });

  it("keeps the before window when the source prunes it", async () => {
    const bot = desk();
    await bot.say(`${ROLLOUT}\n/recovery verify`);
    const failed = () => bot.incident().verdict.verification.projects[0].before.failed;
    const kept = failed();
    bot.simulate({ days: 1.3 });
    await bot.say("/recovery verify");
    expect(kept).toBeGreaterThan(20);
    expect(failed()).toBeGreaterThan(kept * 0.9);
  });

  it("keeps the status comment the same while nothing changes, and drops a superseded verdict from it", async () => {
    const bot = desk();
    await bot.say(`${ROLLOUT}\n/recovery verify`);
    const { body } = bot.posted("status");
    expect(body).toContain("api recovered");
    bot.now += HOUR;
    await bot.say("/recovery open");
    expect(bot.posted("status").body).toBe(body);
    await bot.say("/recovery rollout --at now");
    expect(bot.posted("status").body).not.toContain("recovered");
  });

  it("does not run what follows a failed change, but does after a failed question", async () => {
    const bot = desk();
    await bot.say(ROLLOUT);
    const reply = await bot.say("/recovery rollout --at yesterdayish\n/recovery close");
    expect(reply).toMatch(/did not run.*\/recovery close/s);
    expect(bot.incident().state).toBe("open");
    await bot.say("/recovery compare --at yesterdayish\n/recovery note kept");
    expect(bot.incident().notes).toMatchObject([{ text: "kept" }]);
  });

  it("redacts text before storing it, and posts it as text", async () => {
    const bot = desk();
    const token = ["ghp", "a1B2".repeat(9)].join("_");
    await bot.say(`/recovery open\n/recovery note ask @boss about ${token} <!-- recovery:status -->`);
    expect(JSON.stringify(bot.events())).not.toContain(token);
    expect(bot.posted("status").body).not.toMatch(/@boss|\n.*<!-- recovery/);
  });

  it("is exported with each verdict's evidence", async () => {
    const bot = desk();
    await bot.say(`${ROLLOUT}\n/recovery verify\n/recovery verify\n/recovery exception add laptop ${DUTY} --due 2h`);
    const env = { RECOVERY_DB: bot.path };
    const record = await recoveryJson(["export", "Acme/Ops#12"], { env });
    expect(record).toMatchObject({ owner: "writer", state: "open", exceptions: [{ due: iso(bot.now + 2 * HOUR) }] });
    expect(record.events.filter(({ type }) => type === "verdict")).toMatchObject([
      { verification: { recovered: true } },
    ]);
    expect(record.events[1].rollout).toMatchObject({ at: iso(rollout), window: "24h" });
    expect((await recovery(["export", "acme/ops#12"], { env })).out).toMatch(/writer +exception raised: laptop/);
    expect(await recovery(["export", "acme/ops#13"], { env })).toMatchObject({
      status: 2,
      err: expect.stringContaining("acme/ops#12"),
    });
  });
});

describe("track", () => {
  it("keeps the text beside the fingerprint, whichever was typed", async () => {
    const bot = desk();
    await bot.say(`/recovery track ${STALL.toUpperCase()}`);
    await bot.say(`/recovery track\n\`\`\`\n${stall(7).error_message}\n\`\`\``);
    expect(bot.incident().tracked).toEqual([{ fingerprint: STALL, text: expect.stringContaining("deadline") }]);
  });

  it.each([`${STALL.slice(0, -1)}${STALL.endsWith("0") ? 1 : 0}`, "context deadline exceeded"])(
    "says that %s was never seen, and offers the correction",
    async (typed) => {
      const bot = desk();
      const reply = await bot.say(`/recovery track ${typed}`);
      expect(reply).toContain("I have not seen it");
      await bot.say(/```\n(.*?)\n```/s.exec(reply)[1]);
      expect(bot.incident().tracked).toMatchObject([{ fingerprint: STALL }]);
    },
  );
});

describe("an exception", () => {
  it("is refused without an owner, with a command that works when pasted", async () => {
    const bot = desk();
    await bot.say("/recovery open");
    const reply = await bot.say("/recovery exception add laptop --next “read it back” --trigger in 2h");
    expect(reply).toContain("lacks --owner");
    expect(await bot.say(pasted(reply))).toContain("Added E1");
    expect(bot.incident().exceptions).toMatchObject([{ owner: "writer", triggerAt: bot.now + 2 * HOUR }]);
  });

  it("is refused while a blank of the corrected command is unfilled", async () => {
    const bot = desk();
    const reply = await bot.say("/recovery open\n/recovery exception add laptop");
    expect(await bot.say(pasted(reply))).toContain("lacks --next and --trigger");
  });

  it("is assigned and resolved by id or subject, and ended by retiring its runner", async () => {
    const bot = desk();
    await bot.say(`/recovery open\n/recovery exception add quota ${DUTY}\n/recovery exception add laptop ${DUTY}`);
    await bot.say("/recovery exception assign e1 to @relief\n/recovery exception resolve quota");
    expect(await bot.say("/recovery exception resolve E1")).toContain("already resolved");
    expect(await bot.say("/recovery retire labtop --reason sold")).toContain("Did you mean laptop?");
    expect(await bot.say("/recovery retire Laptop --reason sold")).toContain("That resolves E2");
    expect(bot.incident()).toMatchObject({ exceptions: [{ owner: "relief" }, {}], retired: [{ host: "laptop" }] });
  });
});

describe("close", () => {
  it("records a recovery and ends the watch; open reopens", async () => {
    const bot = desk();
    expect(await bot.say(`${ROLLOUT}\n/recovery close`)).toContain("as recovered");
    expect(bot.incident()).toMatchObject({ state: "closed", watch: null });
    await bot.say("/recovery open", { author: "relief" });
    expect(bot.incident()).toMatchObject({ state: "open", closed: null, owner: "relief" });
  });

  it("does not trust an earlier verdict", async () => {
    const bot = desk();
    await bot.say(`${ROLLOUT}\n/recovery verify`);
    bot.now += DAY;
    bot.simulate({ days: 5, projects: { api: (each) => (each.at > bot.now - HOUR ? stall() : repaired(each)) } });
    expect(await bot.say("/recovery close")).toMatch(/Not closed.*--reason/s);
  });

  it("needs the project's exception, not a runner's, or else a reason", async () => {
    const bot = desk({ projects: { api: unfixed } });
    expect(await bot.say(`${ROLLOUT}\n/recovery exception add laptop ${DUTY}\n/recovery close`)).toContain(
      "Not closed",
    );
    await bot.say("/recovery close --reason the product is discontinued");
    expect(bot.incident().closed).toMatchObject({ as: "unverified", reason: "the product is discontinued" });
    await bot.say(`/recovery open\n/recovery exception add api ${DUTY}\n/recovery close`);
    expect(bot.incident().closed.as).toBe("excepted");
  });

  it("needs a reason when there is no rollout", async () => {
    expect(await desk().say("/recovery open\n/recovery close")).toMatch(/no rollout is recorded.*--reason/s);
  });
});

describe("rule 12, a handoff", () => {
  it("happens only when its receiver accepts, and moves only the giver's exceptions", async () => {
    const bot = desk();
    bot.settings = parseSettings("wording: { handoff: Page us in doubt. }");
    await bot.say(`${ROLLOUT}\n/recovery exception add laptop ${DUTY.replace("writer", "Writer")}`);
    await bot.say(`/recovery exception add quota ${DUTY.replace("writer", "admin")}`);
    expect(await bot.say("/recovery handoff @reader")).toContain("does not have write access");
    expect(await bot.say("/recovery open --owner @relief")).toContain("accepted handoff");
    expect(await bot.say("/recovery handoff @relief")).toMatch(/You take.*E1.*Staying.*E2.*Page us in doubt.*cursor/s);
    for (const verb of ["accept", "decline"]) expect(await bot.say(`/recovery ${verb}`)).toContain("Only relief can");
    expect(bot.incident().owner).toBe("writer");
    await bot.say("/recovery accept", { author: "RELIEF" });
    expect(bot.incident()).toMatchObject({ owner: "relief", exceptions: [{ owner: "relief" }, { owner: "admin" }] });
  });

  it.each([
    ["decline I am away", "relief"],
    ["handoff @writer", "writer"],
  ])("cannot be accepted after %s", async (command, author) => {
    const bot = desk();
    await bot.say("/recovery open\n/recovery handoff @relief");
    await bot.say(`/recovery ${command}`, { author });
    expect(await bot.say("/recovery accept", { author: "relief" })).toContain("No handoff is on offer");
  });
});

describe("a linked pull request", () => {
  const onPull = { number: 34, isPull: true };

  it("has a summary, and its commands act on the incident", async () => {
    const bot = desk();
    await bot.say(ROLLOUT);
    expect(await bot.say("/recovery rollout", onPull)).toContain("not linked");
    expect(await bot.say("/recovery link 35")).toContain("no pull request 35");
    await bot.say("/recovery link #34");
    await bot.say("/recovery verify", onPull);
    expect(bot.posts.map(({ marker, number }) => `${marker.split(":")[0]} ${number}`)).toEqual([
      "reply 34",
      "status 12",
      "summary 34",
    ]);
    expect(bot.posted("summary")).toMatchObject({ body: expect.stringContaining("api recovered"), sources: ["fleet"] });
  });

  it("shows two incidents in one summary, and does not guess between them", async () => {
    const bot = desk();
    await bot.say("/recovery open\n/recovery link 34");
    await bot.say("/recovery open", { number: 13 });
    await bot.say("/recovery link 13", onPull);
    expect(bot.posted("summary").body).toMatch(/Incident #12.*Incident #13/s);
    expect(await bot.say("/recovery close --reason done", onPull)).toContain("issues 12 and 13");
  });
});
