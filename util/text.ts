export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split("\n").length;
