import type { ReportDatasets } from "../../reports/datasets.ts";
import { numberOf } from "./fields.ts";

export const SCAN_ERROR = "workspace scan command stage=";

const UNITS: Record<string, number> = { h: 3.6e6, m: 6e4, s: 1e3, ms: 1, µs: 1e-3, us: 1e-3, ns: 1e-6 };

/** Milliseconds in a duration as Go prints it, such as `1m4.5s` or `830µs`. */
function millisOf(text: string | undefined): number | null {
  const parts = [...(text ?? "").matchAll(/(\d+(?:\.\d+)?)(ms|µs|us|ns|h|m|s)/g)];
  const length = parts.reduce((total, [, amount, unit = ""]) => total + Number(amount) * (UNITS[unit] ?? 0), 0);
  return parts.length ? (Math.round(length * 1e6) / 1e6) * (text?.startsWith("-") ? -1 : 1) : null;
}

/** The figures of each failed scan that an error names. Its paths and output stay behind. */
export function scansIn(error: string): Omit<ReportDatasets["scans"], "project" | "at" | "kind" | "item">[] {
  return error
    .split(SCAN_ERROR)
    .slice(1)
    .map((text) => {
      const field = (name: string) => new RegExp(` ${name}=([\\w.µ-]{1,40})`).exec(text)?.[1];
      return {
        stage: /^\w{1,20}/.exec(text)?.[0] ?? "unknown",
        pid: numberOf(field("pid")),
        start_ms: millisOf(field("start_elapsed")),
        wait_ms: millisOf(field("wait_elapsed")),
        deadline_ms: field("deadline_set") === "false" ? null : millisOf(field("deadline_remaining")),
        output_bytes: numberOf(field("output_bytes")),
      };
    });
}
