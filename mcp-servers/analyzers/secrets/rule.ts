export const secretRule = {
  id: "secret",
  title: "A secret is written into the repository",
  category: "security",
  severity: "critical",
  cwe: 798,
  rationale: "Everyone who can read the repository or its history can use it, even after the line is removed.",
  remedy: "Revoke it, and read the new one from the environment or a secret store.",
} as const;
