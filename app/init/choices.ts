export const hookNames = ["pre-commit", "pre-push"] as const;
export type HookName = (typeof hookNames)[number];

export const forges = ["github", "gitlab"] as const;
export type Forge = (typeof forges)[number];
