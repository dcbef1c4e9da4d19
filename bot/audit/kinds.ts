/** The command line lists these without loading the service. */
export const eventKinds = [
  "review",
  "finding",
  "unconfirmed",
  "waived",
  "tool-call",
  "posted",
  "addressed",
  "dismissed",
  "reopened",
  "withheld",
  "feedback",
  "command",
  "report",
  "note",
  "retry",
  "gate",
  "alert",
  "closed",
  "error",
] as const;

export type EventKind = (typeof eventKinds)[number];
