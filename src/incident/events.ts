export type IncidentEvent = { type: string; at: number; actor: string | null };
