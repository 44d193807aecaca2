import { SCOPE_FLAGS } from "../catalog/flags.ts";
import { time } from "../flag.ts";

export const MATCH_FLAGS = {
  ...SCOPE_FLAGS,
  from: time("where to start looking; 30 days back otherwise, or 7 in GitHub Actions"),
  to: time("where to stop looking; now otherwise"),
};
