import { startHub } from "../../support/hub.ts";
import { sourceContract } from "../contract.ts";

sourceContract("detent-hub", async ({ attempts, now }) => {
  // Some attempts to an item, and one that ends at this very instant is still to be listed.
  const items = new Map();
  for (const { id, project, started, outcome, ...attempt } of attempts) {
    const number = Math.floor(id / 30);
    const item = items.get(`${project} ${number}`) ?? { project, number, created: started, attempts: [] };
    items.set(`${project} ${number}`, item);
    item.attempts.push({ ...attempt, started, outcome: outcome === "other" ? "cancelled" : outcome });
  }
  const { source, env, stop } = await startHub({ now: now + 1, items: [...items.values()], pageSize: 60 });
  return { source, env, stop, broken: { ...source, token_env: "NO_SUCH_VARIABLE" } };
});
