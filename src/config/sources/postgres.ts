import * as z from "zod";
import { sourceFields } from "./fields.ts";

export const postgresSource = z.strictObject({ type: z.literal("postgres"), ...sourceFields });

export type PostgresConfig = z.infer<typeof postgresSource>;
