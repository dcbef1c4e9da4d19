export const scriptExtensions = {
  typescript: ["ts", "mts", "cts"],
  tsx: ["tsx"],
  javascript: ["js", "jsx", "mjs", "cjs"],
};

const fixesModuleSystem = (extension: string) => /^[mc]/.test(extension);

/** What an import may leave out, in the order in which it is tried. */
export const endings = Object.values(scriptExtensions)
  .flat()
  .sort((a, b) => Number(fixesModuleSystem(a)) - Number(fixesModuleSystem(b)))
  .concat("d.ts")
  .map((extension) => `.${extension}`);

export const typings = /\.d\.[cm]?ts$/;
