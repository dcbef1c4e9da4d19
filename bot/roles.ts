/** What one process of the service does. The command line lists these without loading the service. */
export const roles = ["all", "web", "worker"] as const;

export type Role = (typeof roles)[number];
