import * as z from "zod";
import { sourceFields } from "./fields.ts";

export const actionsSource = z.strictObject({ type: z.literal("github-actions"), ...sourceFields });

export type ActionsConfig = z.infer<typeof actionsSource>;
