import { startPushServer, tokenOf } from "../../support/push.ts";
import { recoveryJson, scratch } from "../../support/terminal.ts";
import { sourceContract } from "../contract.ts";
import { detentHosts } from "../contract-detent.ts";

for (const [title, pushing] of Object.entries({ "both hosts": ["alpha", "beta"], "one of two hosts": ["beta"] })) {
  sourceContract(`detent, pushed by ${title}`, async (history) => {
    const { now } = history;
    const local = detentHosts(history, ["alpha", "beta"]);
    const { source, env, url, stop } = await startPushServer(scratch(), "history", pushing, now);
    for (const host of pushing) {
      const own = { now, env: { RECOVERY_PUSH_TOKEN: tokenOf(host) } };
      await recoveryJson(["push", "--source", local[host].db, "--to", url], own);
    }
    const hosts = { ...local, ...source.hosts };
    const broken = { type: "detent", hosts: { ...hosts, silent: { push_token_env: "PUSH_silent" } } };
    return { source: { type: "detent", hosts }, broken, env, stop };
  });
}
