import * as z from "zod";
import { columnFields } from "./columns.ts";
import { localPath, sourceFields } from "./fields.ts";

export const fileSource = z.strictObject({
  type: z.literal("file"),
  ...sourceFields,
  path: localPath.describe("A CSV, TSV, JSON or JSON Lines file"),
  ...columnFields,
  date_order: z.enum(["dmy", "mdy"]).optional().describe("How to read 01/02/2026, if the file does not settle it"),
});

export type FileConfig = z.infer<typeof fileSource>;
