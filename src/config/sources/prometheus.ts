import * as z from "zod";
import { sourceFields } from "./fields.ts";

export const prometheusSource = z.strictObject({ type: z.literal("prometheus"), ...sourceFields });

export type PrometheusConfig = z.infer<typeof prometheusSource>;
