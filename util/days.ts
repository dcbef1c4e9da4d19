export const dayMs = 86_400_000;

/** The date in UTC, as `2030-12-31`. */
export const dayOf = (time: Date | number = Date.now()): string => new Date(time).toISOString().slice(0, 10);

/** The first moment after a day that is so written. */
export const endOfDay = (day: string): number => Date.parse(day) + dayMs;
