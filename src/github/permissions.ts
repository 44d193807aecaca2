import { ROLES, type Role } from "../config/settings.ts";
import type { GitHub } from "./client.ts";
import { repoParams, statusOf } from "./repo.ts";

/** A user's role in a repository, through any team or grant; null for none. A failed lookup throws. */
export async function roleOf(github: GitHub, repo: string, username: string): Promise<Role | null> {
  try {
    const { data } = await github.rest.repos.getCollaboratorPermissionLevel({ ...repoParams(repo), username });
    // A custom role has a name of its own, and `permission` then says what it builds on.
    return ROLES.find((role) => role === data.role_name) ?? ROLES.find((role) => role === data.permission) ?? null;
  } catch (error) {
    if (statusOf(error) === 404) return null;
    throw error;
  }
}

export function reaches(role: Role | null, needed: Role): boolean {
  return role !== null && ROLES.indexOf(role) >= ROLES.indexOf(needed);
}
