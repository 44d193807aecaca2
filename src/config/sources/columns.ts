import * as z from "zod";

/** YAML reads `1` and `true` as no strings, though a position or an outcome may be spelled so. */
const spelled = z.union([z.string(), z.number(), z.boolean()]).transform(String);

/** How a table's columns become attempts, for files and PostgreSQL alike. */
export const columnFields = {
  columns: z.record(z.string(), spelled).default({}).describe("For each role: a name, a dotted path or a position"),
  succeeded: z.array(spelled).default([]).describe("More outcome words that mean succeeded"),
  failed: z.array(spelled).default([]).describe("More outcome words that mean failed"),
  other: z.array(spelled).default([]).describe("More outcome words that mean neither"),
  zone: z.string().optional().describe("The zone of times that name none; UTC otherwise"),
  complete_to: z.string().optional().describe("The time to which it is complete, or now; its last row otherwise"),
};

export type ColumnConfig = z.infer<z.ZodObject<typeof columnFields>>;
