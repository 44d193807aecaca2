import * as z from "zod";
import { sourceFields } from "./fields.ts";

export const hubSource = z.strictObject({ type: z.literal("detent-hub"), ...sourceFields });

export type HubConfig = z.infer<typeof hubSource>;
