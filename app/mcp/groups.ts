export const toolGroups = ["repo", "symbols", "analyzers", "review"] as const;
export type ToolGroup = (typeof toolGroups)[number];
