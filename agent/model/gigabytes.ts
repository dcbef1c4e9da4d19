/** The size of a download, in decimal units as the hub gives it. */
export const gigabytes = (bytes: number): string => `${(bytes / 1e9).toFixed(1)} GB`;
