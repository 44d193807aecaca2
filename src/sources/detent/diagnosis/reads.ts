import type { DetentHost } from "../../../config/sources/detent.ts";
import type { Reader } from "../../source.ts";
import type { History } from "../history.ts";

/** The datasets that only reports read. Each should load its SQL on first use, so that `compare` does not pay for it. */
export function diagnosisReads(_history: History, _config: DetentHost): Reader["read"] {
  return {};
}
