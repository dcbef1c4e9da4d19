/** Whether a file or a folder serves tests alone, and so stays out of the package. */
export const isTestOnly = (path) => /\.(test|vitest)\.|(^|[\\/])(testing|fixtures)([\\/]|$)/.test(path);
