/** The defaults that `--help` names too, which must not wait for the schemas to load. */
export const flagDefaults = { failOn: "high", filter: "balanced", timeoutSeconds: 900, idleSeconds: 600 } as const;

export const thoughtTemperature = 0.6;

export const policyFolder = ".proofmark";
export const deviationsPath = `${policyFolder}/deviations.json`;
export const botConfigName = "bot.json";
