import { judge } from "../../src/evidence/judge/verdict.ts";
import { FAULTS, HISTORIES, scoreVerdicts } from "../../test/evidence/judge/histories.ts";
import { sample, scattered } from "../../test/evidence/judge/samples.ts";
import { figure, seconds } from "../measure.ts";

const CUTS = 500;
const percent = (share) => `${(100 * share).toFixed(1)}%`;

for (const [index, [name, fault]] of Object.entries(FAULTS).entries()) {
  const { product, fisher } = scoreVerdicts(HISTORIES, CUTS, 100 + index, fault);
  const beside = (key) => `${percent(product[key])}, Fisher's test ${percent(fisher[key])}`;
  if (index > 0) figure(`fixes found, ${name}`, beside("fixes"));
  else {
    const cuts = CUTS * HISTORIES.length;
    figure(`placebos credited, of ${cuts}`, beside("placebos"), "at most 3%", product.placebos <= 0.03);
    figure(`fixes found, ${name}`, beside("fixes"), "at least 60%", product.fixes >= 0.6);
  }
}

const timeFor = (all) => {
  const [before, after] = [sample(-1, scattered(0.15 * all, all / 2)), sample(0, scattered(0.02 * all, all / 2))];
  return seconds(() => judge(before, after));
};
const [tenth, million] = [await timeFor(100_000), await timeFor(1_000_000)];
figure("a verdict on a million attempts", `${million.toFixed(2)} s, ${(million / tenth).toFixed(1)}× that on 100,000`);
