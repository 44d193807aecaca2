import * as z from "zod";
import { columnFields } from "./columns.ts";
import { duration, sourceFields, variableName } from "./fields.ts";

export const postgresSource = z.strictObject({
  type: z.literal("postgres"),
  ...sourceFields,
  url_env: variableName.describe("The variable with the connection string"),
  table: z
    .string()
    .regex(/^[^.]+(\.[^.]+)?$/, "must be a table or view, as name or schema.name")
    .describe("A table or view with a row per attempt"),
  ...columnFields,
  silence: duration.optional().describe("How old its last row may be before the time since is a gap; 15m otherwise"),
  timeout: duration.optional().describe("The longest that one statement may take; 30s otherwise"),
});

export type PostgresConfig = z.infer<typeof postgresSource>;
