import * as z from "zod";
import { duration, httpUrl, sourceFields, variableName } from "./fields.ts";

const selector = z
  .string()
  .trim()
  .regex(
    /^(?:[a-z_:][\w:]*|(?:[a-z_:][\w:]*\s*)?\{.*\})$/is,
    'must be a counter, such as jobs_total{status="failed"}, without rate() or sum()',
  );

const label = z.string().regex(/^[a-z_]\w*$/i, "must be the name of a label");

export const prometheusSource = z.strictObject({
  type: z.literal("prometheus"),
  ...sourceFields,
  url: httpUrl.describe("The server's address, without /api/v1"),
  token_env: variableName.optional().describe("The variable with its bearer token"),
  total: selector.describe("The counter of all finished attempts, failed ones included"),
  failed: selector.describe("The counter of failed attempts"),
  other: selector.optional().describe("The counter of attempts that neither succeeded nor failed"),
  project_label: label.optional().describe("The label that names a project; the source is one project otherwise"),
  class_label: label.optional().describe("The label of the failed counter that says what went wrong"),
  build_info: z.string().min(1).optional().describe("A query with a series per instance, labelled with its build"),
  version_label: label.default("version").describe("The label of build_info with the version"),
  commit_label: label.default("revision").describe("The label of build_info with the commit"),
  scrape_gap: duration.optional().describe("How far apart samples may be before that is a gap; 5m otherwise"),
  timeout: duration.optional().describe("The longest that one request may take; 30s otherwise"),
});

export type PrometheusConfig = z.infer<typeof prometheusSource>;
