export const INCIDENTS = "";
