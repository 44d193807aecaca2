import * as z from "zod";

export const user = z.object({ login: z.string(), type: z.string().optional() });

export const inRepository = z.object({
  repository: z.object({ id: z.int(), full_name: z.string() }),
  installation: z.object({ id: z.int() }),
});

/** The fields of an `issue_comment` webhook that are used. */
export const commentWebhook = inRepository.extend({
  action: z.string().optional(),
  issue: z.object({ number: z.int(), pull_request: z.unknown().optional() }),
  comment: z.object({
    id: z.int(),
    body: z.string().nullish(),
    user: user.nullable(),
    author_association: z.string().optional(),
    created_at: z.string().transform(Date.parse).pipe(z.number()),
  }),
  sender: user.optional(),
});

export function repositoryIn({ repository, installation }: z.infer<typeof inRepository>) {
  return { id: repository.id, name: repository.full_name, installation: installation.id };
}

export function isBot({ login, type }: z.infer<typeof user>): boolean {
  return type === "Bot" || login.endsWith("[bot]");
}
