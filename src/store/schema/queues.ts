export const QUEUES = "";
