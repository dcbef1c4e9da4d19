export const formats = ["text", "json", "markdown", "sarif", "rdjson", "codequality"] as const;
export type Format = (typeof formats)[number];
