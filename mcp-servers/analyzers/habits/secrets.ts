import { freshLines, habit, lineSpan } from "./habit.js";

export const secrets = habit(
  {
    id: "secret",
    title: "A secret is written into the repository",
    category: "security",
    severity: "critical",
    cwe: 798,
    rationale: "Everyone who can read the repository or its history can use it, even after the line is removed.",
    remedy: "Revoke it, and read the new one from the environment or a secret store.",
  },
  async ({ change }) =>
    change.files.flatMap((file) => {
      if (file.role === "vendored" || file.role === "lock") return [];
      const fresh = freshLines(change, file);
      // Masked lines all look alike, so one that replaces another in place may be a new secret and not a moved one.
      const replacesOne = (line: number) =>
        file.hunks.some(({ lines }) => {
          const own = lines.find(({ kind, newLine }) => kind === "+" && newLine === line);
          return lines.some(({ kind, text, newLine }) => kind === "-" && text === own?.text && newLine === line);
        });
      return file.secrets
        .filter(({ line }) => fresh.has(line) || replacesOne(line))
        .flatMap(({ line, kind }) => {
          // A provider's token is known by its shape. The rest are known by the name beside them, or are often made up.
          const isIssued = !/password|^secret$|private key|web token/.test(kind);
          if (file.role === "test" && !isIssued) return [];
          const isSure = file.role === "source" || (isIssued && file.role !== "test");
          return {
            ...lineSpan(file.path, line),
            title: `${/^[aeiou]/i.test(kind) ? "An" : "A"} ${kind} is written into the repository`,
            severity: isIssued || kind === "private key" ? ("critical" as const) : ("high" as const),
            certainty: isSure ? ("certain" as const) : ("lead" as const),
          };
        });
    }),
);
