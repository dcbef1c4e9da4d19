/** What the harnesses give to every script. */
const helpers = ["bare", "fail", "utc", "require"] as const;
type Helper = (typeof helpers)[number];

export const isHelper = (name: string): boolean => helpers.some((helper) => helper === name);

export const helperCall = (helper: Helper, argument: string): string => `${helper}(${argument})`;

export const callsHelper = (helper: Helper, text?: string): boolean => !!text?.startsWith(`${helper}(`);

/** In a run the clock stands still, at noon UTC on this day. */
export const clockDay = "2025-06-18";
