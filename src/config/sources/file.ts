import * as z from "zod";
import { localPath, sourceFields } from "./fields.ts";

export const fileSource = z.strictObject({
  type: z.literal("file"),
  ...sourceFields,
  path: localPath,
  columns: z.record(z.string(), z.string()).default({}),
  succeeded: z.array(z.string()).default([]),
  failed: z.array(z.string()).default([]),
  other: z.array(z.string()).default([]),
  zone: z.string().optional(),
  complete_to: z.string().optional(),
});

export type FileConfig = z.infer<typeof fileSource>;
