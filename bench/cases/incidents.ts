import { KINDS, simulate, watch } from "../../test/evidence/judge/incidents.ts";
import { figure } from "../measure.ts";

const [REAL, ...UNREAL] = KINDS;

async function recovered(kind, count) {
  let said = 0;
  for (let index = 0; index < count; index++) {
    if ((await watch(simulate(1e7 * (1 + KINDS.indexOf(kind)) + index, kind)))?.recovered) said++;
  }
  return said;
}

const real = await recovered(REAL, 400);
figure("real recoveries verified within two windows", `${real} of 400`, "at least 90%", real >= 0.9 * 400);
let wrong = 0;
for (const kind of UNREAL) {
  const said = await recovered(kind, 150);
  figure(`false "recovered", ${kind}`, `${said} of 150`);
  wrong += said;
}
const all = 150 * UNREAL.length;
figure('false "recovered" in all', `${wrong} of ${all}`, "under 1%", wrong < 0.01 * all);
